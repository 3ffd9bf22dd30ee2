// The API's answers, as far as this folder reads them.

interface Whereabouts {
  query: string;
  namespaces: string[];
  snapshots: number;
  older: number;
  found: Sighting[];
  unsearched: Gap[];
  similar: string[];
  /** Each jar's name, by its SHA-256. */
  without_coordinates: Record<string, string>;
  next: string | null;
}

/** A snapshot that has what was searched for. */
interface Sighting {
  namespace: string;
  snapshot: string;
  current: boolean;
  pins: string[];
  /** Null for a caller who may not see the fleet. */
  instances: string[] | null;
  matches: Occurrence[];
}

interface Occurrence extends Place {
  location: string;
  library: { group: string; artifact: string; version: string } | null;
  embedded?: boolean;
  class?: string;
  entry?: string;
  relocated?: boolean;
}

interface Gap extends Partial<Sighting>, Partial<Occurrence> {
  reason: string;
}
