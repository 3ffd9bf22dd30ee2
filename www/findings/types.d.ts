// The API's answers, as far as this folder reads them.

interface Finding extends Place {
  severity: "error" | "warning";
  kind: string;
  error: string | null;
  target: string;
  from: string | null;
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
