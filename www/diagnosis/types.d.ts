// The API's answers, as far as this folder reads them.

interface Move {
  snapshot: string;
  from: string | null;
  time: string;
  action: string;
  actor: string;
  message?: string;
  deleted?: boolean;
}

interface Refs {
  snapshot: string | null;
  pins: Record<string, string>;
  canary: { pin: string; percent: number } | null;
  history: Move[];
}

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
