// The API's answers, as far as this folder reads them.

interface NamespaceList {
  namespaces: string[];
  staged?: string[];
  retired?: string[];
  unreadable?: string[];
  reload_error?: string;
}
