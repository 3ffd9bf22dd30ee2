// The API's answers, as far as this folder reads them.

type Counter = "requests" | "misses" | "errors" | "bytes" | "cache_hits" | "cache_misses";
type Sample = Record<Counter | "time", number>;

interface Activity {
  now: Sample;
  samples: Sample[];
  loaders: { name: string; loaded: number; misses: { name: string; count: number }[] }[];
}
