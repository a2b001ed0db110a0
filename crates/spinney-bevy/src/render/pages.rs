//! The plants' transforms, in a few large buffers on the GPU.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::RenderQueue;
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use offset_allocator::{Allocation, Allocator};
use spinney_vegetation::SectorPlants;

const PLANTS_PER_PAGE: u32 = 1 << 18;
const SECTORS_PER_PAGE: u32 = 1 << 13;

/// As `plants.wgsl` has it: a translation and a scale, and then a rotation.
type Packed = [f32; 8];

#[derive(Default)]
pub(super) struct Pages(Vec<(Handle<ShaderBuffer>, Allocator)>);

/// Where a sector's transforms are, batch after batch.
pub(crate) struct Span {
    pub(super) page: usize,
    allocation: Allocation,
}

/// Changing a `ShaderBuffer` would send all of it, so each sector is written by itself.
#[derive(Resource, Default)]
struct Writes(Vec<Write>);

#[derive(Clone)]
struct Write {
    buffer: Handle<ShaderBuffer>,
    first: u32,
    plants: Arc<[Packed]>,
}

pub(super) fn add_to(app: &mut App) {
    app.init_resource::<Writes>().add_systems(First, |mut writes: ResMut<Writes>| writes.0.clear());
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        render
            .init_resource::<Writes>()
            .add_systems(ExtractSchedule, extract)
            .add_systems(Render, write.in_set(RenderSystems::PrepareResources));
    }
}

impl Pages {
    pub(super) fn upload(&mut self, world: &mut World, sector: &SectorPlants) -> Span {
        let transforms = sector.batches.iter().flat_map(|batch| &batch.transforms);
        let plants: Arc<[Packed]> = transforms
            .map(|it| {
                let ([x, y, z], [i, j, k, w]) = (it.translation, it.rotation);
                [x, y, z, it.scale, i, j, k, w]
            })
            .collect();
        let span = self.allocate(world, plants.len() as u32);
        world.resource_mut::<Writes>().0.push(Write {
            buffer: self.buffer(span.page),
            first: span.first(),
            plants,
        });
        span
    }

    pub(super) fn free(&mut self, span: Span) {
        self.0[span.page].1.free(span.allocation);
    }

    pub(super) fn buffer(&self, page: usize) -> Handle<ShaderBuffer> {
        self.0[page].0.clone()
    }

    fn allocate(&mut self, world: &mut World, count: u32) -> Span {
        loop {
            for (page, (_, allocator)) in self.0.iter_mut().enumerate() {
                if let Some(allocation) = allocator.allocate(count) {
                    return Span { page, allocation };
                }
            }
            // The allocator has a bin of exactly this size, so the next round succeeds.
            let capacity = count.next_power_of_two().max(PLANTS_PER_PAGE);
            let buffer = ShaderBuffer::with_size(
                capacity as usize * size_of::<Packed>(),
                RenderAssetUsages::default(),
            );
            self.0.push((
                world.add_asset(buffer),
                Allocator::with_max_allocs(capacity, SECTORS_PER_PAGE),
            ));
        }
    }
}

impl Span {
    pub(super) fn first(&self) -> u32 {
        self.allocation.offset
    }
}

fn extract(new: Extract<Res<Writes>>, mut waiting: ResMut<Writes>) {
    waiting.0.extend(new.0.iter().cloned());
}

fn write(
    mut waiting: ResMut<Writes>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
    queue: Res<RenderQueue>,
) {
    waiting.0.retain(|write| {
        let Some(target) = buffers.get(&write.buffer) else { return true };
        queue.write_buffer(
            &target.buffer,
            u64::from(write.first) * size_of::<Packed>() as u64,
            bytemuck::cast_slice(&write.plants),
        );
        false
    });
}
