// The types that every folder shares.

type Child = Node | string | number | null | undefined | false | Child[];
type Query = Record<string, string | number | null | undefined>;

/** What a view is given. The signal aborts when the reader leaves it. */
interface Page {
  params: URLSearchParams;
  session: Session;
  signal: AbortSignal;
}

interface NamespacePage extends Page {
  /** As in the URL: `shop`, or `shop@` and a pin or an id. */
  ns: string;
  /** `shop@` and the whole id. Requests use this, so that no publish and no replica that lags mixes two snapshots. */
  exact: string;
  namespace: Namespace;
}

interface Session {
  token: string | null;
  read: string[];
  publish: string[];
  anonymous_read: string[];
  writable: boolean;
  version: string;
}

interface Namespace {
  name: string;
  snapshot: string;
  configured: boolean;
  pins: Record<string, string>;
  canary: NamespaceRecord["canary"];
  warnings: string[];
  reload_error: string | null;
  loaders: Loader[];
}

interface Place {
  loader: string;
  source: string;
}

interface Slice<T> {
  total: number;
  items: T[];
}
