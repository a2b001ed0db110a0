/* Holds the shared library to its header, on files in memory. It is both C and C++. */

#include <assert.h>
#include <math.h>
#include <string.h>

#include "spinney.h"

#define OK(call) assert((call) == SPINNEY_STATUS_OK)
#define FAILS(call, status, text) assert((call) == SPINNEY_STATUS_##status && strstr(spinney_last_error(), text))

static const char *const FILES[][2] = {
    {"pack/world.toml",
     "settings = { view_area_grid_size = 1, sector_point_density = 2, thread_processing_interval_ms = 0 }\n"
     "removed = 'felled.csv'\nsurface = [{ kind = 'plane', height = 3, tags = ['soil'] }]\n"
     "[[area]]\nname = 'a'\ndescriptors = [{ name = 'oak', scale = [2, 2] }]\n"
     "filters = [{ kind = 'surface_mask', include = ['soil'], exclude = ['mud'] }]"},
    {"pack/felled.csv", "key\n"},
    {"lost/world.toml", "removed = 'felled.csv'"},
    {"bad.toml", "\nsede = 1"},
    {"door.prefab.json",
     "{\"version\": 1, \"source\": \"door.fbx\", \"model\": \"door.fbx.glb\", \"entities\": [{\"name\": \"Do\\u0000or\","
     "\"translation\": [1, 2, 3], \"rotation\": [0, 0, 0, 1], \"scale\": [1, 1, 1], \"properties\": {\"hp\": 5}, \"components\": ["
     "{\"type\": \"mesh\", \"lods\": [{\"level\": 0, \"node\": 4, \"screen_coverage\": 0.25, \"materials\": [null, \"oak.vmat\"]}]},"
     "{\"type\": \"collider\", \"shape\": \"capsule\", \"node\": 1, \"radius\": 0.5, \"height\": 2},"
     "{\"type\": \"socket\", \"name\": \"knob\"}, {\"type\": \"custom\", \"name\": \"Hinge\"}]}]}"},
};

static bool read_file(void *user, const char *path, SpinneySink *sink) {
    (void)user;
    FAILS(spinney_sink_write(sink, NULL, 1), BAD_ARGUMENT, "`bytes` is null");
    for (size_t file = 0; file < sizeof FILES / sizeof *FILES; file++) {
        if (strcmp(path, FILES[file][0]) == 0) {
            return spinney_sink_write(sink, FILES[file][1], strlen(FILES[file][1])) == SPINNEY_STATUS_OK;
        }
    }
    return false;
}

static const SpinneyFiles MEMORY = {read_file, NULL};
static const SpinneyPoint ORIGIN = {0, 0, 0}, LOWEST = {-INFINITY, -INFINITY, -INFINITY}, HIGHEST = {INFINITY, INFINITY, INFINITY};

static size_t settle_and_query(const SpinneyWorld *world, SpinneyPlant *plants, size_t capacity) {
    size_t count;
    OK(spinney_world_settle(world));
    OK(spinney_world_query(world, LOWEST, HIGHEST, plants, capacity, &count));
    return count;
}

static void a_prefab_has_all_that_its_file_says(void) {
    SpinneyPrefab *prefab;
    SpinneyPrefabInfo info;
    OK(spinney_prefab_load(&MEMORY, "door.prefab.json", &prefab));
    OK(spinney_prefab_info(prefab, &info));
    assert(strcmp(info.model, "door.fbx.glb") == 0 && !info.physics && info.entity_count == 1);
    const SpinneyEntity *door = info.entities;
    assert(strcmp(door->name, "Do\xEF\xBF\xBDor") == 0 && door->parent == -1 && door->translation[2] == 3);
    assert(strcmp(door->properties, "{\"hp\":5}") == 0 && strcmp(door->socket, "knob") == 0);
    assert(door->level_count == 1 && door->levels->node == 4 && door->levels->material_count == 2);
    assert(!door->levels->materials[0] && strcmp(door->levels->materials[1], "oak.vmat") == 0);
    assert(door->collider_count == 1 && door->colliders->shape == SPINNEY_SHAPE_CAPSULE && door->colliders->height == 2);
    assert(door->component_count == 1 && strcmp(door->components->name, "Hinge") == 0);
    spinney_prefab_free(prefab);
}

static void bad_files_are_named(void) {
    SpinneyPrefab *prefab;
    SpinneyWorld *world;
    FAILS(spinney_prefab_load(&MEMORY, "bad.toml", &prefab), FAILED, "bad.toml: not a prefab");
    FAILS(spinney_world_start(&MEMORY, "absent.toml", NULL, &world), FAILED, "absent.toml: the host cannot read it");
    FAILS(spinney_world_start(&MEMORY, "bad.toml", NULL, &world), FAILED, "bad.toml:2:1: unknown key `sede`");
    FAILS(spinney_world_start(&MEMORY, "lost/world.toml", NULL, &world), FAILED, "lost/felled.csv");
    assert(!prefab && !world);
}

static void note_sector(void *user, const SpinneySector *sector) {
    size_t *plants = (size_t *)user;
    assert(sector->grid == 0 && sector->x == 1 && sector->z == -1);
    *plants = sector->batch_count ? sector->batches->count : 0;
    if (*plants == 4) {
        const SpinneyTransform *last = &sector->batches->transforms[3];
        assert(sector->origin.x == 16 && last->translation[0] == 8 && last->translation[1] == 3);
        assert(last->rotation[3] == 1 && last->scale == 2 && sector->batches->bounds.max[2] == 8);
    }
}

static size_t drained(SpinneyStream *stream) {
    size_t plants = 99;
    bool is_done = false;
    OK(spinney_stream_drain(stream, 1000000, note_sector, &plants, &is_done));
    assert(is_done);
    return plants;
}

static void a_removal_reaches_queries_and_streams_and_can_be_saved(void) {
    SpinneyWorld *world;
    SpinneyWorldInfo info;
    SpinneyViewer *viewer;
    SpinneyStream *stream;
    SpinneyPlant plants[2];
    const SpinneyPoint place = {20, 0, -5};
    OK(spinney_world_start(&MEMORY, "pack/world.toml", NULL, &world));
    OK(spinney_world_info(world, &info));
    assert(info.asset_count == 1 && strcmp(info.assets[0], "oak") == 0 && strcmp(info.grids[0], "default") == 0);
    assert(info.warning_count == 1 && strstr(info.warnings[0], "mud"));
    OK(spinney_viewer_add(world, ORIGIN, &viewer));
    OK(spinney_viewer_move(viewer, place));
    OK(spinney_stream_open(world, &stream));
    assert(settle_and_query(world, plants, 2) == 4 && plants[1].position.x == 24 && drained(stream) == 4);

    uint64_t saved[1];
    size_t count;
    OK(spinney_world_remove(world, plants[1].key));
    OK(spinney_world_removed_keys(world, saved, 1, &count));
    assert(count == 1 && saved[0] == plants[1].key && settle_and_query(world, NULL, 0) == 3 && drained(stream) == 3);
    OK(spinney_world_restore(world, saved[0]));
    assert(settle_and_query(world, NULL, 0) == 4);
    OK(spinney_world_set_removed_keys(world, saved, 1));
    assert(settle_and_query(world, NULL, 0) == 3);
    OK(spinney_world_check(world));

    spinney_viewer_free(viewer);
    assert(settle_and_query(world, NULL, 0) == 0);
    spinney_world_free(world);
    assert(drained(stream) == 0);
    spinney_stream_free(stream);
}

static bool half_a_floor(void *height, double x, double z, SpinneyHit *hit) {
    (void)z;
    hit->height = *(const double *)height;
    return x < 4;
}

static void plants_grow_on_the_hosts_ground(void) {
    double height = -7;
    const SpinneyOptions options = {half_a_floor, &height, "soil", 2};
    SpinneyWorld *world;
    SpinneyViewer *viewer;
    SpinneyPlant plant;
    OK(spinney_world_start(&MEMORY, "pack/world.toml", &options, &world));
    OK(spinney_viewer_add(world, ORIGIN, &viewer));
    assert(settle_and_query(world, &plant, 1) == 2 && plant.position.y == -7);
    height = 9;
    OK(spinney_world_ground_changed(world, LOWEST, HIGHEST));
    assert(settle_and_query(world, &plant, 1) == 2 && plant.position.y == 9);
    spinney_world_free(world);
    spinney_viewer_free(viewer);
}

static void null_pointers_and_bad_numbers_are_errors(void) {
    const SpinneyFiles no_reader = {NULL, NULL};
    const SpinneyPoint nowhere = {NAN, 0, 0};
    SpinneyWorld *world;
    SpinneyWorldInfo info;
    SpinneyViewer *viewer;
    SpinneyStream *stream;
    size_t count;
    FAILS(spinney_world_start(NULL, "a", NULL, &world), BAD_ARGUMENT, "`files` is null");
    FAILS(spinney_world_start(&no_reader, "a", NULL, &world), BAD_ARGUMENT, "`files.read` is null");
    FAILS(spinney_world_start(&MEMORY, NULL, NULL, &world), BAD_ARGUMENT, "`path` is null");
    FAILS(spinney_world_start(&MEMORY, "\xFF", NULL, &world), BAD_ARGUMENT, "not UTF-8");
    FAILS(spinney_prefab_load(&MEMORY, "a", NULL), BAD_ARGUMENT, "`result` is null");
    FAILS(spinney_prefab_info(NULL, NULL), BAD_ARGUMENT, "is null");
    FAILS(spinney_sink_write(NULL, "a", 1), BAD_ARGUMENT, "`sink` is null");
    FAILS(spinney_world_info(NULL, &info), BAD_ARGUMENT, "`world` is null");
    FAILS(spinney_world_settle(NULL), BAD_ARGUMENT, "`world` is null");
    FAILS(spinney_world_check(NULL), BAD_ARGUMENT, "`world` is null");
    FAILS(spinney_world_remove(NULL, 1), BAD_ARGUMENT, "`world` is null");
    FAILS(spinney_world_restore(NULL, 1), BAD_ARGUMENT, "`world` is null");
    FAILS(spinney_viewer_add(NULL, ORIGIN, &viewer), BAD_ARGUMENT, "`world` is null");
    FAILS(spinney_viewer_move(NULL, ORIGIN), BAD_ARGUMENT, "`viewer` is null");
    FAILS(spinney_stream_open(NULL, &stream), BAD_ARGUMENT, "`world` is null");
    FAILS(spinney_stream_drain(NULL, 0, note_sector, NULL, NULL), BAD_ARGUMENT, "`stream` is null");
    spinney_prefab_free(NULL);
    spinney_world_free(NULL);
    spinney_viewer_free(NULL);
    spinney_stream_free(NULL);

    OK(spinney_world_start(&MEMORY, "pack/world.toml", NULL, &world));
    FAILS(spinney_viewer_add(world, nowhere, &viewer), BAD_ARGUMENT, "finite");
    FAILS(spinney_world_query(world, nowhere, HIGHEST, NULL, 0, &count), BAD_ARGUMENT, "`min`");
    FAILS(spinney_world_query(world, LOWEST, HIGHEST, NULL, 1, &count), BAD_ARGUMENT, "`plants` is null");
    FAILS(spinney_world_query(world, LOWEST, HIGHEST, NULL, 0, NULL), BAD_ARGUMENT, "`count` is null");
    FAILS(spinney_world_ground_changed(world, HIGHEST, LOWEST), BAD_ARGUMENT, "`min`");
    FAILS(spinney_world_removed_keys(world, NULL, 1, &count), BAD_ARGUMENT, "`keys` is null");
    FAILS(spinney_world_set_removed_keys(world, NULL, 1), BAD_ARGUMENT, "`keys` is null");
    spinney_world_free(world);
}

int main(void) {
    assert(spinney_version() == SPINNEY_VERSION && strcmp(spinney_last_error(), "") == 0);
    a_prefab_has_all_that_its_file_says();
    bad_files_are_named();
    a_removal_reaches_queries_and_streams_and_can_be_saved();
    plants_grow_on_the_hosts_ground();
    null_pointers_and_bad_numbers_are_errors();
    return 0;
}
