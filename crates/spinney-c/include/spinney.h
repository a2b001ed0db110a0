/* Spinney's prefabs and worlds. cbindgen writes this file; do not edit it.
 *
 * - Space is right-handed with Y up, in meters. A rotation is a quaternion: x, y, z, w.
 * - Text is UTF-8 and ends with a zero.
 * - A null pointer is an error, unless a function says otherwise. Any other must be valid.
 * - A function that fails writes no result but a null handle, and sets spinney_last_error.
 * - A callback must return: no exception and no longjmp may leave it.
 * - A handle may be used from several threads at once, but for a stream, and while it is freed.
 */

#ifndef SPINNEY_H
#define SPINNEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The version of this header. Later ones add functions, and change no struct.
 */
#define SPINNEY_VERSION 1

/**
 * How a call ended.
 */
typedef enum SpinneyStatus {
  /**
   * It did what it says.
   */
  SPINNEY_STATUS_OK,
  /**
   * A pointer was null, or a number out of range.
   */
  SPINNEY_STATUS_BAD_ARGUMENT,
  /**
   * A file is missing or damaged, or a fill has failed.
   */
  SPINNEY_STATUS_FAILED,
  /**
   * A fault in the library. Free the handle, and please report it.
   */
  SPINNEY_STATUS_PANICKED,
} SpinneyStatus;

/**
 * What a collider is.
 */
typedef enum SpinneyShape {
  /**
   * The triangles of its `node`, in its entity's space.
   */
  SPINNEY_SHAPE_MESH,
  /**
   * Their hull.
   */
  SPINNEY_SHAPE_CONVEX,
  /**
   * A box of its `size`.
   */
  SPINNEY_SHAPE_BOX,
  /**
   * A ball of its `radius`.
   */
  SPINNEY_SHAPE_SPHERE,
  /**
   * A capsule of its `radius` and `height`.
   */
  SPINNEY_SHAPE_CAPSULE,
} SpinneyShape;

/**
 * A loaded prefab.
 */
typedef struct SpinneyPrefab SpinneyPrefab;

/**
 * Takes the bytes of one file. It is valid only during the callback that got it.
 */
typedef struct SpinneySink SpinneySink;

/**
 * Tells one host which sectors to draw. It compares what it has delivered with what is planted,
 * so no backlog builds up.
 */
typedef struct SpinneyStream SpinneyStream;

/**
 * A player or a camera. The planted ground is the union of the views.
 */
typedef struct SpinneyViewer SpinneyViewer;

/**
 * A world that a background thread keeps planted around its viewers.
 */
typedef struct SpinneyWorld SpinneyWorld;

/**
 * How the library reads files. It is used only during the call that it is given to, on that thread.
 */
typedef struct SpinneyFiles {
  /**
   * Gives the whole file to `spinney_sink_write`, and returns whether it could. `path` starts as
   * the path that the host gave does, and has `/` between its parts.
   */
  bool (*read)(void *user, const char *path, struct SpinneySink *sink);
  /**
   * Passed to `read`. It may be null.
   */
  void *user;
} SpinneyFiles;

/**
 * A box along the axes. It is all zeros if there is none.
 */
typedef struct SpinneyBounds {
  /**
   * The corner with the least X, Y and Z.
   */
  float min[3];
  /**
   * The opposite corner.
   */
  float max[3];
} SpinneyBounds;

/**
 * One level of detail.
 */
typedef struct SpinneyLevel {
  /**
   * The model's node that, with its transform and children, gives it in the entity's space.
   */
  size_t node;
  /**
   * The least share of the screen's height at which it is drawn.
   */
  float screen_coverage;
  /**
   * Whether it is a few cards with pictures of the finest level.
   */
  bool is_impostor;
  /**
   * The path of an engine material, or null, for each primitive below the node, depth first.
   */
  const char *const *materials;
  /**
   * How many there are.
   */
  size_t material_count;
} SpinneyLevel;

/**
 * A collision shape. The measures of a box, sphere or capsule are in the space of the whole prefab.
 */
typedef struct SpinneyCollider {
  /**
   * Which of the fields below count.
   */
  enum SpinneyShape shape;
  /**
   * Its node in the physics file.
   */
  size_t node;
  /**
   * Its compound, or null.
   */
  const char *name;
  /**
   * Its physics material, or null.
   */
  const char *material;
  /**
   * Its middle.
   */
  float center[3];
  /**
   * About that.
   */
  float rotation[4];
  /**
   * A box's whole edges.
   */
  float size[3];
  /**
   * Of a sphere or a capsule.
   */
  float radius;
  /**
   * Between the centers of a capsule's caps, along Y.
   */
  float height;
} SpinneyCollider;

/**
 * A component that the game defines.
 */
typedef struct SpinneyComponent {
  /**
   * The game's name for its type.
   */
  const char *name;
  /**
   * A JSON object, which counts before the entity's.
   */
  const char *properties;
} SpinneyComponent;

/**
 * A place in the hierarchy, with what the engine puts there.
 */
typedef struct SpinneyEntity {
  /**
   * The artist's name for it.
   */
  const char *name;
  /**
   * The index of an earlier entity, or -1.
   */
  int32_t parent;
  /**
   * Relative to the parent.
   */
  float translation[3];
  /**
   * Relative to the parent.
   */
  float rotation[4];
  /**
   * It may be uneven or negative.
   */
  float scale[3];
  /**
   * Whether nothing is drawn from here down. Colliders still count.
   */
  bool is_hidden;
  /**
   * A JSON object of what the artist attached.
   */
  const char *properties;
  /**
   * Its name as an attachment point, or null.
   */
  const char *socket;
  /**
   * Around its finest level, in its own space.
   */
  struct SpinneyBounds bounds;
  /**
   * Finest first. Draw the first whose `screen_coverage` the diagonal of `bounds` reaches.
   */
  const struct SpinneyLevel *levels;
  /**
   * How many there are: 0 if it is not drawn.
   */
  size_t level_count;
  /**
   * What it is collided with.
   */
  const struct SpinneyCollider *colliders;
  /**
   * How many there are.
   */
  size_t collider_count;
  /**
   * The game's own components.
   */
  const struct SpinneyComponent *components;
  /**
   * How many there are.
   */
  size_t component_count;
} SpinneyEntity;

/**
 * What a prefab says. All that it points to stays valid until the prefab is freed.
 */
typedef struct SpinneyPrefabInfo {
  /**
   * The name of the model's GLB file, which lies beside the prefab.
   */
  const char *model;
  /**
   * The same for the colliders' triangles, or null.
   */
  const char *physics;
  /**
   * Around all that is drawn, at rest.
   */
  struct SpinneyBounds bounds;
  /**
   * Parents come before their children.
   */
  const struct SpinneyEntity *entities;
  /**
   * How many there are.
   */
  size_t entity_count;
} SpinneyPrefabInfo;

/**
 * A point of the world.
 */
typedef struct SpinneyPoint {
  /**
   * To the right.
   */
  double x;
  /**
   * Up.
   */
  double y;
  /**
   * Toward the viewer.
   */
  double z;
} SpinneyPoint;

/**
 * One plant of a batch: eight floats, with no padding.
 */
typedef struct SpinneyTransform {
  /**
   * From the sector's origin.
   */
  float translation[3];
  /**
   * How it is turned.
   */
  float rotation[4];
  /**
   * The same on all axes.
   */
  float scale;
} SpinneyTransform;

/**
 * The plants of one asset in one sector.
 */
typedef struct SpinneyBatch {
  /**
   * An index into the world's `assets`.
   */
  uint32_t asset;
  /**
   * How many plants it has: at least 1.
   */
  size_t count;
  /**
   * One for each.
   */
  const struct SpinneyTransform *transforms;
  /**
   * One for each.
   */
  const uint64_t *keys;
  /**
   * Around the translations. To cull, add the asset's size times `largest_scale`.
   */
  struct SpinneyBounds bounds;
  /**
   * The largest of the scales.
   */
  float largest_scale;
} SpinneyBatch;

/**
 * What a sector has now, in place of whatever it had. `grid`, `x` and `z` name it.
 */
typedef struct SpinneySector {
  /**
   * An index into the world's `grids`.
   */
  uint32_t grid;
  /**
   * Its column.
   */
  int32_t x;
  /**
   * Its row.
   */
  int32_t z;
  /**
   * Its corner with the lowest X and Z, at height 0, if it has batches.
   */
  struct SpinneyPoint origin;
  /**
   * One for each asset.
   */
  const struct SpinneyBatch *batches;
  /**
   * How many there are: 0 if the sector has no plants any more.
   */
  size_t batch_count;
} SpinneySector;

/**
 * Where a vertical line meets the host's ground.
 */
typedef struct SpinneyHit {
  /**
   * The Y of the highest point.
   */
  double height;
  /**
   * Of any length. It is straight up unless it is set.
   */
  float normal[3];
} SpinneyHit;

/**
 * How a world starts. All zeros are the defaults.
 */
typedef struct SpinneyOptions {
  /**
   * The host's ground, in place of the world's surfaces, or null. It fills `hit` and returns
   * true where there is ground. It is called on the library's threads, several at once, until the
   * world is freed. Its answers may change only with `spinney_world_ground_changed`.
   */
  bool (*ground)(void *user, double x, double z, struct SpinneyHit *hit);
  /**
   * Passed to `ground`.
   */
  void *user;
  /**
   * A tag that all of that ground carries, or null.
   */
  const char *ground_tag;
  /**
   * Threads that fill sectors beside the background thread: at most 256.
   */
  uint32_t workers;
} SpinneyOptions;

/**
 * What a world names. All that it points to stays valid until the world is freed.
 */
typedef struct SpinneyWorldInfo {
  /**
   * The plants' assets. In a built world a model is `NAME.glb`, from the world file's folder,
   * and its prefab is `NAME.prefab.json`.
   */
  const char *const *assets;
  /**
   * How many there are.
   */
  size_t asset_count;
  /**
   * The names of its grids.
   */
  const char *const *grids;
  /**
   * How many there are.
   */
  size_t grid_count;
  /**
   * What to show its author.
   */
  const char *const *warnings;
  /**
   * How many there are.
   */
  size_t warning_count;
} SpinneyWorldInfo;

/**
 * One plant.
 */
typedef struct SpinneyPlant {
  /**
   * Names it in every run and view.
   */
  uint64_t key;
  /**
   * Where it stands.
   */
  struct SpinneyPoint position;
  /**
   * How it is turned.
   */
  float rotation[4];
  /**
   * The same on all axes.
   */
  float scale;
  /**
   * An index into the world's `assets`.
   */
  uint32_t asset;
} SpinneyPlant;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's `SPINNEY_VERSION`, which must be at least the header's.
 */
uint32_t spinney_version(void);

/**
 * Appends a copy of `size` bytes. `bytes` may be null if that is 0.
 */
enum SpinneyStatus spinney_sink_write(struct SpinneySink *sink, const void *bytes, size_t size);

/**
 * Reads a `.prefab.json` file, and no other. Free it with `spinney_prefab_free`.
 */
enum SpinneyStatus spinney_prefab_load(const struct SpinneyFiles *files,
                                       const char *path,
                                       struct SpinneyPrefab **result);

/**
 * Describes the prefab.
 */
enum SpinneyStatus spinney_prefab_info(const struct SpinneyPrefab *prefab,
                                       struct SpinneyPrefabInfo *result);

/**
 * Frees the prefab. Null is allowed.
 */
void spinney_prefab_free(struct SpinneyPrefab *prefab);

/**
 * Why this thread's last failed call failed, with the file and the place. It is never null, and
 * stays valid until the thread's next failure.
 */
const char *spinney_last_error(void);

/**
 * Opens a stream for a host that holds no sector yet. Free it with `spinney_stream_free`.
 */
enum SpinneyStatus spinney_stream_open(const struct SpinneyWorld *world,
                                       struct SpinneyStream **result);

/**
 * Calls `deliver` for one changed sector, and then for more until the budget is spent. Those that
 * have left come first, and then the nearest. A sector is valid only during its call, which must
 * not use the stream. `is_done`, unless null, is set to whether the host now has all that is planted.
 */
enum SpinneyStatus spinney_stream_drain(struct SpinneyStream *stream,
                                        uint32_t budget_microseconds,
                                        void (*deliver)(void *user,
                                                        const struct SpinneySector *sector),
                                        void *user,
                                        bool *is_done);

/**
 * Frees the stream. Null is allowed.
 */
void spinney_stream_free(struct SpinneyStream *stream);

/**
 * Reads a built world and starts its threads. Nothing grows until it has a viewer. `options` may
 * be null. Free it with `spinney_world_free`.
 */
enum SpinneyStatus spinney_world_start(const struct SpinneyFiles *files,
                                       const char *path,
                                       const struct SpinneyOptions *options,
                                       struct SpinneyWorld **result);

/**
 * Describes the world.
 */
enum SpinneyStatus spinney_world_info(const struct SpinneyWorld *world,
                                      struct SpinneyWorldInfo *result);

/**
 * Stops the world's threads, and frees it. Its viewers and streams may outlive it. Null is allowed.
 */
void spinney_world_free(struct SpinneyWorld *world);

/**
 * Adds a view, within 1e9 m of the origin. Free it with `spinney_viewer_free`.
 */
enum SpinneyStatus spinney_viewer_add(const struct SpinneyWorld *world,
                                      struct SpinneyPoint position,
                                      struct SpinneyViewer **result);

/**
 * Moves a view. It returns at once.
 */
enum SpinneyStatus spinney_viewer_move(const struct SpinneyViewer *viewer,
                                       struct SpinneyPoint position);

/**
 * Ends a view, and frees it. Null is allowed.
 */
void spinney_viewer_free(struct SpinneyViewer *viewer);

/**
 * Blocks until all that was asked for is planted. It fails if a fill has. The `ground` callback
 * must not call it.
 */
enum SpinneyStatus spinney_world_settle(const struct SpinneyWorld *world);

/**
 * Fails if a fill has since the last call. It does not block.
 */
enum SpinneyStatus spinney_world_check(const struct SpinneyWorld *world);

/**
 * Plants a box anew, in which the host's ground has changed.
 */
enum SpinneyStatus spinney_world_ground_changed(const struct SpinneyWorld *world,
                                                struct SpinneyPoint min,
                                                struct SpinneyPoint max);

/**
 * Finds the plants whose position is in a closed box, which may be infinite, without a lock. It
 * writes the first `capacity` of them, and sets `count` to the number of all. `plants` may be null
 * if `capacity` is 0.
 */
enum SpinneyStatus spinney_world_query(const struct SpinneyWorld *world,
                                       struct SpinneyPoint min,
                                       struct SpinneyPoint max,
                                       struct SpinneyPlant *plants,
                                       size_t capacity,
                                       size_t *count);

/**
 * Takes a plant away until it is restored. Nothing else changes. It returns at once.
 */
enum SpinneyStatus spinney_world_remove(const struct SpinneyWorld *world, uint64_t key);

/**
 * Brings a removed plant back. It returns at once.
 */
enum SpinneyStatus spinney_world_restore(const struct SpinneyWorld *world, uint64_t key);

/**
 * Gives the keys to save with a game, in rising order. It writes the first `capacity` of them, and
 * sets `count` to the number of all. `keys` may be null if `capacity` is 0.
 */
enum SpinneyStatus spinney_world_removed_keys(const struct SpinneyWorld *world,
                                              uint64_t *keys,
                                              size_t capacity,
                                              size_t *count);

/**
 * Removes these plants, and restores all others. `keys` may be null if `count` is 0.
 */
enum SpinneyStatus spinney_world_set_removed_keys(const struct SpinneyWorld *world,
                                                  const uint64_t *keys,
                                                  size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPINNEY_H */
