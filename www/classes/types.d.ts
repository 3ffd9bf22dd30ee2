// The API's answers, as far as this folder reads them.

interface LabelledPlace extends Place {
  source_label?: string;
}

interface Entry extends LabelledPlace {
  name: string;
  size: number;
  jdk: boolean;
  shadowed_by?: { loader: string | null; source: string; source_label?: string; jdk: boolean };
  also_in?: LabelledPlace[];
}

interface Failure {
  error: string;
  class: string | null;
  member: string | null;
  parameters: string | null;
  caller: string | null;
  java: number | null;
}

interface Folder {
  name: string;
  count: number;
}

interface Step {
  loader: string;
  action: "cache" | "parent" | "platform" | "sources" | "source" | "prohibited" | "module" | "outside";
  result: "hit" | "miss" | "asked";
  detail: string;
  source?: string;
  source_label?: string;
}

interface Explanation {
  name: string;
  resource: string;
  asked: string;
  found: boolean;
  jdk: boolean;
  loader: string | null;
  source: string | null;
  source_label?: string;
  entry: string | null;
  size: number | null;
  versioned: boolean;
  joined: boolean;
  java: number | null;
  failure?: Failure;
  steps: Step[];
  shadowed: (LabelledPlace & { entry: string; identical: boolean })[];
  near: (LabelledPlace & { resource: string; reason: string; detail: string })[];
}

interface Member {
  signature: string;
  modifiers: string[];
}

interface Reference {
  name: string;
  found: boolean;
  loader: string | null;
  source: string | null;
  source_label?: string;
  jdk: boolean;
}

interface ClassDetails {
  version: { java: number };
  modifiers: string[];
  super: string | null;
  interfaces: string[];
  fields: Member[];
  methods: Member[];
  references: Reference[];
}
