// The API's answers, as far as this folder reads them.

interface Change {
  snapshot: string;
  time: string;
  action: string;
  actor: string;
  current: boolean;
  deleted?: boolean;
}

type Changes<T> = Record<"added" | "removed" | "changed", T[]>;

interface LibraryVersion {
  version: string;
  location: string;
}

interface Difference {
  same: boolean;
  loaders: Changes<{ name: string; from?: Record<string, unknown>; to?: Record<string, unknown> }>;
  sources: Changes<{ name: string; loader: string }>;
  libraries: Changes<{ name: string; loader: string; from: LibraryVersion[]; to: LibraryVersion[] }>;
  unsearched: { side: string; loader: string; location: string; reason: string }[];
  classes: Changes<Place & { name: string }>;
  resources: Changes<Place & { name: string }>;
  moved: { name: string; loader: string; from: Place; to: Place; identical: boolean }[];
  new_findings: Finding[];
}

interface Publication {
  snapshot: string;
  previous: string | null;
  changed: boolean;
  warnings: string[];
  shadowed_by: (Place & { names: number; example: string })[];
}
