// What the server sends.

export interface Diagnostic {
  severity: "warning" | "error";
  node: string | null;
  message: string;
}

export interface ResolvedMaterial {
  name: string;
  path: string | null;
  step: number | null;
  remapped?: boolean;
  repairs?: { key: string; value: unknown; by: string }[];
}

/** A URL changes exactly when its file does, and is null if the model never built. */
export interface Model {
  name: string;
  model: string | null;
  physics: string | null;
  prefab: string | null;
  /** The URL of each shared texture, by its file name. */
  textures: Record<string, string>;
  /** Of its products on disk and its textures on the GPU. Null without a report of its build. */
  bytes: { disk: number; gpu: number } | null;
  materials: ResolvedMaterial[];
  /** Whether a material without a path is a miss. Otherwise it is meant to be the model's own. */
  seeks_materials: boolean;
  diagnostics: Diagnostic[];
}

export interface Grid {
  name: string;
  sector_size: number;
  view_sectors: number;
}

export interface World {
  /** The largest sectors first. */
  grids: Grid[];
  ground_is_fixed: boolean;
}

/** With an `error`, all else is the last good state. */
export interface State {
  revision: string;
  title: string;
  error: string | null;
  diagnostics: Diagnostic[];
  kind: "models" | "world";
  models: Model[];
  world: World | null;
}

/** Sector indices, inclusive. */
export type View = [x0: number, z0: number, x1: number, z1: number];

export interface Sectors {
  revision: string;
  /** One for each grid. */
  views: View[];
  sectors: { grid: number; x: number; z: number; batches: { model: number; count: number }[] }[];
  areas: { name: string; planted: number }[];
  fill: { sectors: number; milliseconds: number };
  ground_height: number | null;
  /** For each batch in order: position from the sector's low corner, quaternion, and scale. */
  instances: Float32Array;
}
