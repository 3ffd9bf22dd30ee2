/** Gets bytes from a server and its mirrors, with redirects, TLS, proxies and retries. */
package classd.launcher.internal.http;
