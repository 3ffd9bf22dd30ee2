// The API's answers, as far as this folder reads them.

interface Loader {
  name: string;
  parent: string | null;
  delegation: "parent-first" | "child-first";
  sources: Source[];
  parent_first?: string[];
  merge?: string[];
  main?: string;
  module?: string;
  jvm_options?: string[];
  agents?: Source[];
  module_path?: Source[];
  startup?: { sha256: string; size: number };
  jar_view_error?: string;
}

interface Start {
  class?: string;
  in_class_view?: boolean;
  error?: string;
}

/** It adds to the interface that every folder shares. */
interface Namespace {
  trusted_keys: string[];
  signed_by: string[];
}

interface Source {
  name: string;
  sha256: string;
  size: number;
  entries: number;
  via?: string;
  nested?: boolean;
  jdk?: boolean;
  options?: string;
}

interface Bill {
  metadata: { component: { version: string }; properties?: { name: string; value: string }[] };
  components: Component[];
}

interface Component {
  name: string;
  group?: string;
  version?: string;
  purl?: string;
  hashes?: { content: string }[];
  evidence: { occurrences: { location: string }[] };
}
