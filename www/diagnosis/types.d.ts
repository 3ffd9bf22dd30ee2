// The API's answers, as far as this folder reads them.

/** One ref's history, in which every entry has a snapshot. */
type RefHistory = Omit<NamespaceRecord, "history"> & { history: Move[] };
type Move = LogEntry & { snapshot: string };

/** What is asked of each snapshot. */
interface Inquiry {
  failure: Failure | null;
  /** The class that the text blames. */
  name: string;
  asker: string;
  java?: number | null;
  /** Whose findings count; null for those of every loader. */
  loaders: string[] | null;
  signal: AbortSignal;
}
