/*
 * An entry that does not match the directory was either damaged in the store, or has been so since
 * the jar was built, which a JVM ignores. The first such entry brings about a survey: if the file
 * still has its digest, every entry is measured, and from then on reads are held to those measures.
 * All of it is thread-safe.
 */
#ifndef CLD_ARCHIVE_SURVEY_H
#define CLD_ARCHIVE_SURVEY_H

#include "loader/archive/jar.h"

typedef struct cld_survey cld_survey;

typedef struct {
    uint32_t size;
    uint32_t crc;
} cld_measure;

cld_survey *cld_survey_new(void);
void cld_survey_free(cld_survey *survey);

/* Reads the whole jar, unless an earlier call has succeeded. CLD_CORRUPT if the file is damaged. */
cld_status cld_survey_make(const cld_jar *jar, cld_error *err);
bool cld_survey_is_made(const cld_jar *jar);

/* As the directory states it, until there is a survey. */
cld_measure cld_survey_measure(const cld_jar *jar, const cld_entry *entry);

/* Why the survey could not read the entry; or NULL, also while there is none. */
const char *cld_survey_fault(const cld_jar *jar, const cld_entry *entry);

/* The first entry that the survey read, and found to differ from the directory; or NULL. */
const cld_entry *cld_survey_misstated(const cld_jar *jar);

/* The same, but for one caller only, who is to report it. */
const cld_entry *cld_survey_take_news(const cld_jar *jar);

/* What to say of such an entry, whose name it takes. */
#define CLD_MISSTATED_ENTRY                                                                        \
    "entry %.200s does not match its checksum or size, which a JVM ignores too; if the jar is "    \
    "damaged, build or copy it again"

#endif
