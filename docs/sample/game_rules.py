"""A scene builder for the sample: `python -m spinney build --script game_rules.py`."""

import spinney


@spinney.register
class GameRules(spinney.SceneBuilder):
    def update_manifest(self, context: spinney.Context, manifest: spinney.Manifest) -> None:
        # This game draws the car's coarsest body from level 1 on.
        middle, far = context.scene.find("Body_mid"), context.scene.find("Body_far")
        if middle and far:
            manifest.set_level(far, 1)
            manifest.remove(middle)

    def update_prefab_entity(
        self, context: spinney.Context, node: spinney.Node, entity: spinney.Entity
    ) -> None:
        if "hit_points" in entity.properties:
            entity.add_component("Health", maximum=entity.properties.pop("hit_points"))

    def prepare_for_export(
        self,
        context: spinney.Context,
        manifest: spinney.Manifest,
        prefab: dict[str, object],
        products: spinney.Products,
    ) -> None:
        drawn = [node for node in context.scene if manifest.level_of(node) == 0]
        triangles = sum(node.mesh.triangle_count for node in drawn if node.mesh)
        products.add("budget.txt", f"{triangles} triangles\n")
