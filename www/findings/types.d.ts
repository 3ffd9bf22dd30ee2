// The API's answers, as far as this folder reads them.

interface Finding extends LabelledPlace {
  severity: "error" | "warning";
  kind: string;
  error: string | null;
  target: string;
  class: string | null;
  member?: string;
  from: string | null;
  callers: string[];
  more_callers?: boolean;
  reach: string | null;
  count: number;
  message: string;
  cure: string | null;
}

interface Check {
  errors: number;
  warnings: number;
  classes: number;
  jdk: string | null;
  findings: Finding[];
}
