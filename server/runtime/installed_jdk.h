/* The JDK that checks use for a snapshot that has none of its own. */
#ifndef SERVER_RUNTIME_INSTALLED_JDK_H
#define SERVER_RUNTIME_INSTALLED_JDK_H

/* JAVA_HOME, else the home of the java on PATH, else NULL. The caller frees it. */
char *installed_jdk_home(void);

#endif
