#include "server/metrics/prometheus.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/text.h"

static void describe(cld_buffer *out, const char *name, const char *type, const char *help)
{
    cld_buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void expose_family(cld_buffer *out, const char *name, const char *help)
{
    describe(out, name, cld_ends_with(name, "_total") ? "counter" : "gauge", help);
}

void expose_histogram(cld_buffer *out, const char *name, const char *help)
{
    describe(out, name, "histogram", help);
}

void expose_count(cld_buffer *out, const char *name, const char *help, uint64_t value)
{
    expose_family(out, name, help);
    cld_buffer_printf(out, "%s %" PRIu64 "\n", name, value);
}

static void expose_real(cld_buffer *out, const char *name, const char *help, double value)
{
    expose_family(out, name, help);
    cld_buffer_printf(out, "%s %.3f\n", name, value);
}

void expose_labelled(cld_buffer *out, const char *name, const char *label, const char *text,
                     uint64_t value)
{
    cld_buffer_printf(out, "%s{%s=\"%s\"} %" PRIu64 "\n", name, label, text, value);
}

static void expose_memory(cld_buffer *out)
{
    char line[128];
    FILE *statm = fopen("/proc/self/statm", "re");
    if (!statm)
        return;
    /* The second field is the number of resident pages. */
    if (fgets(line, sizeof line, statm))
        expose_count(out, "process_resident_memory_bytes", "Resident memory.",
                     strtoull(strchrnul(line, ' '), NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE));
    fclose(statm);
}

static void expose_descriptors(cld_buffer *out)
{
    cld_list descriptors = {0};
    cld_error ignored;
    if (cld_directory_list(&descriptors, "/proc/self/fd", &ignored) == CLD_OK)
        expose_count(out, "process_open_fds", "Open file descriptors.", descriptors.count);
    cld_list_clear(&descriptors);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        expose_count(out, "process_max_fds", "The limit on open file descriptors.", files.rlim_cur);
}

void expose_process(cld_buffer *out, time_t started)
{
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    expose_real(out, "process_cpu_seconds_total", "User and system CPU time.",
                (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9);
    expose_count(out, "process_start_time_seconds", "When the server started, since 1970.",
                 (uint64_t)started);
    expose_memory(out);
    expose_descriptors(out);
}
