/*
 * Without `parent_first`, every name is searched in one order, and that is the flat order. With
 * it, each name that several sources hold demands that its winner precede the others, and the
 * flat order is a topological sort of those demands.
 *
 * The launcher's FlatOrder.java does the same for --argfile, where no server may be at hand. Both
 * are tested against tests/unit/flat_order_cases.json.
 */
#include "loader/model/flat_order.h"

#include <string.h>

#include "loader/base/limits.h"
#include "loader/base/memory.h"
#include "loader/base/table.h"
#include "loader/model/joined.h"

/* Programs read every copy of a joined file, so its winner leads only where that is possible. */
enum strength {
    REQUIRED,
    PREFERRED,
    STRENGTHS
};

struct demand {
    struct node *winner;
    struct node *loser;
    enum strength strength;
    const char *name;
    struct demand *next; /* With the same loser and strength. */
    UT_hash_handle hh;   /* By winner, loser and strength. */
};

struct node {
    const cld_source *source;
    struct node *twin; /* An earlier node with the same jar, which stands for both; or NULL. */
    struct demand *demands[STRENGTHS];
    bool visited;
    bool placed;
    UT_hash_handle hh; /* By jar, while twins are sought. */
};

struct graph {
    const cld_loader *loader;
    struct node *nodes; /* In the usual search order. */
    size_t count;
    size_t first_node[CLD_MAX_LOADER_DEPTH]; /* Of each loader, by depth. */
    struct demand *demands;
    bool needs_sorting;
    unsigned newest_version;
};

static void add_sources(struct graph *graph, const cld_loader *loader)
{
    graph->first_node[loader->spec->depth] = graph->count;
    graph->newest_version = CLD_MAX(graph->newest_version, loader->index.newest_version);
    /* A client has a JDK of its own. */
    for (size_t i = loader->class_path_start; i < loader->class_path_end; i++)
        CLD_PUSH(graph->nodes, graph->count)->source = &loader->sources[i];
}

/* Everything below bootstrap, which comes first whatever the order of delegation. */
static void add_in_search_order(struct graph *graph, const cld_loader *loader)
{
    if (!loader->parent)
        return;
    if (loader->spec->child_first)
        add_sources(graph, loader);
    add_in_search_order(graph, loader->parent);
    if (!loader->spec->child_first)
        add_sources(graph, loader);
}

/* One jar in a parent and in its child gives a stock loader the same bytes from either place. */
static void find_twins(struct graph *graph)
{
    struct node *firsts = NULL;
    for (size_t i = 0; i < graph->count; i++) {
        struct node *node = &graph->nodes[i];
        HASH_FIND_PTR(firsts, &node->source->jar, node->twin);
        if (!node->twin)
            HASH_ADD_KEYPTR(hh, firsts, &node->source->jar, sizeof(void *), node);
    }
    HASH_CLEAR(hh, firsts);
}

static struct node *node_of(const struct graph *graph, const cld_source *source)
{
    const cld_loader *loader = source->loader;
    struct node *node = graph->nodes + graph->first_node[loader->spec->depth] +
                        (source - loader->sources - loader->class_path_start);
    return node->twin ? node->twin : node;
}

static void demand(struct graph *graph, struct demand wanted)
{
    const size_t key_size = offsetof(struct demand, strength) + sizeof wanted.strength;
    struct demand *known;
    HASH_FIND(hh, graph->demands, &wanted, key_size, known);
    if (known || wanted.winner == wanted.loser)
        return;
    known = memcpy(cld_alloc(sizeof wanted), &wanted, sizeof wanted);
    known->next = wanted.loser->demands[wanted.strength];
    wanted.loser->demands[wanted.strength] = known;
    HASH_ADD(hh, graph->demands, winner, key_size, known);
    graph->needs_sorting |= wanted.winner > wanted.loser;
}

static void add_demands_of_name(struct graph *graph, const char *name)
{
    enum strength strength = cld_is_joined(graph->loader, name) ? PREFERRED : REQUIRED;
    cld_query query = {.name = name, .java = 8, .class_path_only = true};
    cld_hit hit;
    do {
        cld_trace trace = {0};
        cld_resolve(&hit, graph->loader, &query, &trace);
        cld_trace_drop_jdk(&trace);
        for (size_t i = 1; i < trace.copy_count; i++)
            demand(graph, (struct demand){.winner = node_of(graph, trace.copies[0].source),
                                          .loser = node_of(graph, trace.copies[i].source),
                                          .strength = strength,
                                          .name = name});
        cld_trace_clear(&trace);
    } while (hit.varies && query.java++ < CLD_MAX(graph->newest_version, 9));
}

static void add_demands(struct graph *graph, bool only_parent_first)
{
    for (const cld_loader *level = graph->loader; level; level = level->parent) {
        if (only_parent_first && level->spec->parent_first.count == 0)
            continue;
        for (cld_candidate candidate = {0}; cld_index_walk(&level->index, &candidate);) {
            const char *name = cld_candidate_name(&candidate);
            if (!cld_is_on_class_path(level, candidate.source) ||
                (only_parent_first && !cld_parent_first_package(level, name)))
                continue;
            /* Directories are all empty, and the view has its own manifest. */
            if (!cld_entry_is_directory(candidate.entry) && strcmp(name, CLD_MANIFEST_NAME) != 0)
                add_demands_of_name(graph, name);
        }
    }
}

static void describe(cld_buffer *out, const struct demand *demand)
{
    const cld_source *winner = demand->winner->source, *loser = demand->loser->source;
    cld_buffer_printf(out, "%s%s needs %s (%s) before %s (%s)", out->size ? ", but " : "",
                      demand->name, winner->spec->name, winner->loader->spec->name,
                      loser->spec->name, loser->loader->spec->name);
}

/* A demand that keeps the node waiting, or NULL. Those that are met are dropped on the way. */
static const struct demand *unmet(struct node *node, enum strength strength)
{
    struct demand **first = &node->demands[strength];
    while (*first && (*first)->winner->placed)
        *first = (*first)->next;
    return *first;
}

/* The first node that waits for none; else the first that only prefers to; else NULL. */
static struct node *next_to_place(const struct graph *graph, struct node *first)
{
    struct node *second_best = NULL;
    for (struct node *node = first; node < graph->nodes + graph->count; node++) {
        if (node->placed || (node->twin && !node->twin->placed) || unmet(node, REQUIRED))
            continue;
        if (!unmet(node, PREFERRED))
            return node;
        if (!second_best)
            second_best = node;
    }
    return second_best;
}

/* Every node that is left waits for another, so their demands lead into a cycle. */
static char *describe_conflict(struct node *node)
{
    for (; !node->visited; node = unmet(node, REQUIRED)->winner)
        node->visited = true;
    cld_buffer cycle = {0};
    for (; node->visited; node = unmet(node, REQUIRED)->winner) {
        node->visited = false;
        describe(&cycle, unmet(node, REQUIRED));
    }
    char *conflict = cld_format("no flat order of jars gives the same winners: %.600s", cycle.data);
    cld_buffer_clear(&cycle);
    return conflict;
}

static void sort(cld_flat_order *order, const struct graph *graph)
{
    for (size_t first = 0; order->count < graph->count;) {
        while (graph->nodes[first].placed)
            first++;
        struct node *node = next_to_place(graph, &graph->nodes[first]);
        if (!node) {
            order->conflict = describe_conflict(&graph->nodes[first]);
            return;
        }
        node->placed = true;
        order->sources[order->count++] = node->source;
    }
}

void cld_flat_order_find(cld_flat_order *out, const cld_loader *loader)
{
    struct graph graph = {.loader = loader};
    add_sources(&graph, &loader->snapshot->loaders[0]);
    add_in_search_order(&graph, loader);
    find_twins(&graph);
    add_demands(&graph, true);
    if (graph.needs_sorting)
        add_demands(&graph, false);

    *out = (cld_flat_order){.sources = cld_alloc_zeroed(graph.count, sizeof(const cld_source *))};
    sort(out, &graph);

    CLD_TABLE_FREE(graph.demands);
    free(graph.nodes);
}

void cld_flat_order_clear(cld_flat_order *order)
{
    free(order->sources);
    free(order->conflict);
    *order = (cld_flat_order){0};
}
