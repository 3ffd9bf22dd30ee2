// The API's answers, as far as this folder reads them.

interface Publication {
  snapshot: string;
  previous: string | null;
  changed: boolean;
  warnings: string[];
  shadowed_by: (LabelledPlace & { names: number; example: string })[];
}
