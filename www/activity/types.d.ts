// The API's answers, as far as this folder reads them.

type Counter = "requests" | "misses" | "errors" | "refused" | "bytes" | "cache_hits" | "cache_misses";
type Sample = Record<Counter | "time", number>;

interface Activity {
  now: Sample;
  samples: Sample[];
  refusals: Refusal[];
  replica: string | null;
}

interface LoaderActivity extends Activity {
  loaded: Slice<Entry>;
  misses: { name: string; count: number }[];
  loaded_counts: Record<string, number>;
}

interface Refusal {
  status: number;
  cause: string;
  token?: string;
  count: number;
  last: string;
}
