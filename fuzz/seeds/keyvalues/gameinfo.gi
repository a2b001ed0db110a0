"GameInfo"
{
	game "Sample" // The title.
	/* Where files are looked for. */
	FileSystem
	{
		SearchPaths
		{
			Game	|gameinfo_path|.
			Game	core [$WIN64 && !($OSX || $LINUX)]
			Mod	"addons\*"
			Tools [!$WINDOWS] { tint [1 0 0] }
		}
	}
}
