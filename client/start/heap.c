#include "client/start/heap.h"

#include <unistd.h>

#include "loader/base/file.h"
#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/text.h"

/* From about here a JVM's references are 64 bits wide. */
#define LEAST_WIDE_HEAP (32 * CLD_GIB - 32 * CLD_MIB)

enum {
    USUAL_PERCENTAGE = 25,
    FIRST_JAVA_THAT_WIDENS_FOR_A_SHARE = 13,
};

/* The last value of a setting, or NULL. */
static const char *value_of(const cld_list *options, const char *prefix, const char *other_prefix)
{
    for (size_t i = options->count; i-- > 0;) {
        if (cld_starts_with(options->items[i], prefix))
            return options->items[i] + strlen(prefix);
        if (other_prefix && cld_starts_with(options->items[i], other_prefix))
            return options->items[i] + strlen(other_prefix);
    }
    return NULL;
}

/* 0 for NULL, and for what is no size. */
static uint64_t size_of(const char *text)
{
    uint64_t size = 0;
    if (text)
        cld_parse_size(&size, text, &(cld_error){0});
    return size;
}

/* '+' or '-' as the switch was last set, or '\0'. */
static char sign_of(const cld_list *options, const char *name)
{
    for (size_t i = options->count; i-- > 0;) {
        const char *option = options->items[i];
        if (cld_starts_with(option, "-XX:") && option[4] && strcmp(option + 5, name) == 0)
            return option[4];
    }
    return '\0';
}

/* Left to itself, a JVM keeps its heap narrow. It stops at any option about shares of memory. */
static bool is_share_wide(const cld_list *options, struct platform platform)
{
    bool is_asked =
        value_of(options, "-XX:MaxRAM", "-XX:MinRAM") || value_of(options, "-XX:InitialRAM", NULL);
    if (!is_asked || platform.release < FIRST_JAVA_THAT_WIDENS_FOR_A_SHARE)
        return false;
    uint64_t stated = size_of(value_of(options, "-XX:MaxRAM=", NULL));
    const char *percentage = value_of(options, "-XX:MaxRAMPercentage=", NULL);
    double share = (percentage ? strtod(percentage, NULL) : USUAL_PERCENTAGE) / 100;
    return (double)(stated ? stated : platform.memory) * share >= (double)LEAST_WIDE_HEAP;
}

struct heap heap_foresee(const cld_list *options, struct platform platform)
{
    struct heap heap = {.most = size_of(value_of(options, "-Xmx", "-XX:MaxHeapSize=")),
                        .is_zgc = sign_of(options, "UseZGC") == '+'};
    uint64_t first = size_of(value_of(options, "-Xms", "-XX:InitialHeapSize="));
    char narrow = sign_of(options, "UseCompressedOops");
    heap.has_wide_references = narrow == '-' || heap.most >= LEAST_WIDE_HEAP ||
                               first >= LEAST_WIDE_HEAP ||
                               (!heap.most && !narrow && is_share_wide(options, platform));
    return heap;
}

/* NULL if the file cannot be read. Takes `path` over. */
static cld_bytes *read_small(char *path)
{
    cld_bytes *text = NULL;
    cld_file_read(&text, path, CLD_MIB, &(cld_error){0});
    free(path);
    return text;
}

/* A group's parents limit it too. In a container the mount may begin at any of them. */
static void lower_to_limits(uint64_t *memory, const char *root, const char *mount, char *group,
                            const char *file)
{
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        cld_bytes *text = read_small(cld_format("%s%s%s/%s", root, mount, group, file));
        uint64_t limit = text ? strtoull(text->data, NULL, 10) : 0; /* None is "max". */
        if (limit > 0 && limit < *memory)
            *memory = limit;
        cld_bytes_release(&text);
    }
}

uint64_t heap_memory_of_machine(const char *root)
{
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    cld_bytes *groups = read_small(cld_format("%s/proc/self/cgroup", root));
    for (char *rest = groups ? groups->data : NULL, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controller = strsep(&line, ":");
        if (line && !*controller)
            lower_to_limits(&memory, root, "/sys/fs/cgroup", line, "memory.max");
        else if (line && strcmp(controller, "memory") == 0)
            lower_to_limits(&memory, root, "/sys/fs/cgroup/memory", line, "memory.limit_in_bytes");
    }
    cld_bytes_release(&groups);
    return memory;
}
