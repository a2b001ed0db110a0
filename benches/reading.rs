//! The rows that read FBX files: parse, `inspect` and `convert`.

use std::path::PathBuf;

use spinney_fbx::Encoding;

use crate::inputs::{INPUTS, Input, Store};
use crate::jobs::Job;
use crate::measure::Cores::{self, All, One};
use crate::measure::{self, Side};
use crate::table::{Cell, Table, Target};

/// Ten times the input may cost twelve times as much.
pub(crate) const SCALING: Target = Target::time_and_memory(12.0, 12.0);

/// Spinney's job beside a peer's, on the same files.
struct Contest {
    work: &'static str,
    jobs: [Job; 2],
    cores: Cores,
    target: Target,
}

const PARSE: Contest = Contest {
    work: "Parse",
    jobs: [Job::Parse, Job::UfbxLoad],
    cores: All,
    target: Target::time(1.0 / 1.5),
};
const PARSE_ON_ONE_CORE: Contest =
    Contest { work: "Parse, one core", cores: One, target: Target::time(1.0), ..PARSE };
const INSPECT: Contest = Contest {
    work: "`inspect`",
    jobs: [Job::Inspect, Job::UfbxLoad],
    cores: All,
    target: Target::time(1.0 / 5.0),
};
const CONVERT: Contest = Contest {
    work: "`convert`",
    jobs: [Job::Convert, Job::UfbxIndex],
    cores: All,
    target: Target::time_and_memory(0.6, 1.25),
};
const BESIDE_LOADING: Contest = Contest {
    work: "`convert`, beside loading",
    jobs: [Job::Convert, Job::UfbxLoad],
    cores: All,
    target: Target::time(0.8),
};
const BESIDE_ASSIMP: Contest = Contest {
    work: "`convert`, beside assimp",
    jobs: [Job::Convert, Job::Assimp],
    cores: All,
    target: Target::time(1.0 / 8.0),
};
const BESIDE_FBX2GLTF: Contest = Contest {
    work: "`convert`, beside FBX2glTF",
    jobs: [Job::Convert, Job::Fbx2gltf],
    ..BESIDE_ASSIMP
};

pub(crate) fn rows(table: &mut Table, store: &Store, real: &[PathBuf]) -> anyhow::Result<()> {
    for contest in
        [PARSE, PARSE_ON_ONE_CORE, INSPECT, CONVERT, BESIDE_LOADING, BESIDE_ASSIMP, BESIDE_FBX2GLTF]
    {
        let job = contest.jobs[0];
        // Text has to be read through, so `inspect` has a target for binary files only.
        let suits = |input: &&Input| job != Job::Inspect || input.encoding != Encoding::Ascii;
        // assimp takes minutes to export city's 5,000 meshes.
        let is_bearable = |input: &&Input| contest.jobs[1] != Job::Assimp || input.name != "city";
        for input in INPUTS.iter().filter(suits).filter(is_bearable) {
            contest.row(table, input.name, || Ok(vec![store.file(input)?]))?;
        }
        if job == Job::Parse && !real.is_empty() {
            contest.row(table, &format!("{} real files", real.len()), || Ok(real.to_vec()))?;
        }
    }
    for (work, job) in
        [("Parse, beside a tenth", Job::Parse), ("`convert`, beside a tenth", Job::Convert)]
    {
        for input in &INPUTS {
            if table.wants(work, input.name) {
                let files = [store.file(input)?, store.file(&input.tenth())?];
                let costs = measure::compare(files.map(|file| Side::new(job, All, &[file])))?;
                table.add(work, input.name, costs.map(Cell::from), SCALING);
            }
        }
    }
    Ok(())
}

impl Contest {
    fn row(
        &self,
        table: &mut Table,
        input: &str,
        files: impl FnOnce() -> anyhow::Result<Vec<PathBuf>>,
    ) -> anyhow::Result<()> {
        if table.wants(self.work, input) && measure::has_tools_for(self.jobs[1], self.cores) {
            let files = files()?;
            let costs = measure::compare(self.jobs.map(|job| Side::new(job, self.cores, &files)))?;
            table.add(self.work, input, costs.map(Cell::from), self.target);
        }
        Ok(())
    }
}
