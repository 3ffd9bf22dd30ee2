/* What a log or a terminal has done to the text that a JVM printed. */
#ifndef CLD_FORMAT_LOGGED_TEXT_H
#define CLD_FORMAT_LOGGED_TEXT_H

/*
 * Without the escapes of JSON and syslog, colours and no-break spaces. The text may be any part of
 * a log, so whatever is no such thing stays. The caller frees the result.
 */
char *cld_text_before_logging(const char *logged);

#endif
