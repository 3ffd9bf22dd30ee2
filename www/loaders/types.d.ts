// The API's answers, as far as this folder reads them.

interface Loader {
  name: string;
  parent: string | null;
  delegation: "parent-first" | "child-first";
  sources: Source[];
  parent_first?: string[];
  merge?: string[];
  main?: string;
  jar_view_error?: string;
}

interface Source {
  name: string;
  sha256: string;
  size: number;
  entries: number;
  via?: string;
  nested?: boolean;
  jdk?: boolean;
}
