// The parts of docs/schemas/prefab.schema.json that the page reads.

export interface Lod {
  level: number;
  node: number;
  screen_coverage: number;
  triangles: number;
  error_meters?: number | null;
  impostor?: boolean;
}

export type Component =
  | { type: "mesh"; lods: Lod[] }
  | { type: "collider"; shape: string; node: number }
  | { type: "socket"; name: string }
  | { type: "custom"; name: string; properties?: Record<string, unknown> };

export interface Entity {
  name: string;
  parent: number | null;
  hidden?: boolean;
  translation: number[];
  rotation: number[];
  scale: number[];
  properties: Record<string, unknown>;
  components: Component[];
}

export interface Prefab {
  entities: Entity[];
}
