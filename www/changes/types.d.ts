// The API's answers, as far as this folder reads them.

/** A namespace's refs at one revision, and the newest entries of its log. */
interface NamespaceRecord {
  name: string;
  /** 0 for a namespace that does not exist. */
  revision: number;
  configured: boolean;
  snapshot: string | null;
  rollback_to: string | null;
  pins: Record<string, string>;
  canary: { pin: string; percent: number } | null;
  trusted_keys: string[];
  retention_days: number;
  retired?: { action: string; actor: string; time: string; until: string };
  total: number;
  history: LogEntry[];
}

interface LogEntry {
  revision: number;
  action: string;
  actor: string;
  time: string;
  snapshot: string | null;
  from?: string;
  pin?: string;
  percent?: number;
  attachment?: { kind: string; name: string };
  message?: string;
  deleted?: boolean;
}

/** A pin's name, or null for the current version. */
type Ref = string | null;

interface RecordPage extends Page {
  /** The pin that the address names, if it names one. */
  pin: Ref;
  record: NamespaceRecord;
}

interface DescribedSource {
  name: string;
  sha256: string;
  size: number;
  via?: string;
  nested?: boolean;
  jdk?: boolean;
  options?: string;
}

interface DescribedLoader {
  name: string;
  parent: string | null;
  sources: DescribedSource[];
  module_path?: DescribedSource[];
  agents?: DescribedSource[];
  [setting: string]: unknown;
}

interface Snapshot {
  snapshot: string;
  description: { loaders: DescribedLoader[] };
  signed_by: string[];
  archives: { name: string; size: number; signed_by: string[] }[];
}

/** One thing that a change does to a loader. */
interface Edit {
  kind: "add" | "replace" | "remove" | "change";
  loader: string;
  subject: string;
  note?: string;
}
