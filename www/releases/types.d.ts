// The API's answers, as far as this folder reads them.

interface ReleasesPage extends RecordPage {
  /** The refs that have a lane in the timeline, and so a colour. */
  lanes: Ref[];
  mayChange: boolean;
}

interface Fleet {
  fresh: boolean;
  max_age_days: number;
  dropped_until: string | null;
  snapshots: {
    snapshot: string;
    instances: number;
    share: number;
    with_archive: number;
    current: boolean;
    pins: string[];
  }[];
  total: number;
  instances: { name: string; time: string; archive: boolean; java: string | null }[];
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
  moved: { name: string; loader: string; from: LabelledPlace; to: LabelledPlace; identical: boolean }[];
  new_findings: Finding[];
}
