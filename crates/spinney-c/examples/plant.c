/* Plants a built world, draws nothing, and fells a tree: `plant OUT`, or `cargo xtask c`. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spinney.h"

static void check(SpinneyStatus status) {
    if (status != SPINNEY_STATUS_OK) {
        fprintf(stderr, "error: %s\n", spinney_last_error());
        exit(EXIT_FAILURE);
    }
}

/* An engine reads from its own archives here. `folder` is the build's output. */
static bool read_file(void *folder, const char *path, SpinneySink *sink) {
    char whole[4096], bytes[4096];
    int length = snprintf(whole, sizeof whole, "%s/%s", (const char *)folder, path);
    FILE *file = length > 0 && (size_t)length < sizeof whole ? fopen(whole, "rb") : NULL;
    if (!file) return false;
    while (!feof(file) && !ferror(file)) {
        check(spinney_sink_write(sink, bytes, fread(bytes, 1, sizeof bytes, file)));
    }
    bool is_whole = !ferror(file);
    return fclose(file) == 0 && is_whole;
}

/* An engine replaces the sector's instance buffers here. */
static void count_plants(void *counts, const SpinneySector *sector) {
    for (size_t batch = 0; batch < sector->batch_count; batch++) {
        ((size_t *)counts)[sector->batches[batch].asset] += sector->batches[batch].count;
    }
}

/* Prints what an asset's prefab has, and returns whether that is a collider. */
static bool describe(const SpinneyFiles *files, const char *asset, size_t plants) {
    char path[4096];
    const char *ending = strrchr(asset, '.');
    if (!ending || strcmp(ending, ".glb") != 0) return false;
    if (snprintf(path, sizeof path, "%.*s.prefab.json", (int)(ending - asset), asset) < 0) return false;

    SpinneyPrefab *prefab;
    SpinneyPrefabInfo info;
    check(spinney_prefab_load(files, path, &prefab));
    check(spinney_prefab_info(prefab, &info));
    size_t levels = 0, colliders = 0;
    for (size_t entity = 0; entity < info.entity_count; entity++) {
        levels += info.entities[entity].level_count;
        colliders += info.entities[entity].collider_count;
    }
    printf("%7zu of %s (levels: %zu, colliders: %zu)\n", plants, asset, levels, colliders);
    spinney_prefab_free(prefab);
    return colliders > 0;
}

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: plant OUT\n");
        return EXIT_FAILURE;
    }
    SpinneyFiles files = {.read = read_file, .user = arguments[1]};
    SpinneyWorld *world;
    SpinneyWorldInfo info;
    SpinneyViewer *viewer;
    SpinneyStream *stream;
    check(spinney_world_start(&files, "world.toml", NULL, &world));
    check(spinney_world_info(world, &info));
    check(spinney_viewer_add(world, (SpinneyPoint){0, 0, 0}, &viewer));
    check(spinney_stream_open(world, &stream));

    /* A game does not wait: each frame, it moves its viewer and drains for half a millisecond. */
    check(spinney_world_settle(world));
    size_t *counts = calloc(info.asset_count + 1, sizeof *counts);
    bool *is_solid = calloc(info.asset_count + 1, sizeof *is_solid);
    if (!counts || !is_solid) abort();
    for (bool is_done = false; !is_done;) {
        check(spinney_stream_drain(stream, 500, count_plants, counts, &is_done));
    }
    for (size_t asset = 0; asset < info.asset_count; asset++) {
        is_solid[asset] = describe(&files, info.assets[asset], counts[asset]);
    }

    static SpinneyPlant plants[1024];
    const size_t capacity = sizeof plants / sizeof *plants;
    const SpinneyPoint min = {-30, -1000, -30}, max = {30, 1000, 30};
    size_t before, after;
    check(spinney_world_query(world, min, max, plants, capacity, &before));
    for (size_t plant = 0; plant < before && plant < capacity; plant++) {
        if (!is_solid[plants[plant].asset]) continue;
        check(spinney_world_remove(world, plants[plant].key));
        check(spinney_world_settle(world));
        check(spinney_world_query(world, min, max, NULL, 0, &after));
        printf("felled %016llx: %zu plants near the viewer, then %zu\n", (unsigned long long)plants[plant].key, before, after);
        break;
    }

    free(is_solid);
    free(counts);
    spinney_stream_free(stream);
    spinney_viewer_free(viewer);
    spinney_world_free(world);
    return EXIT_SUCCESS;
}
