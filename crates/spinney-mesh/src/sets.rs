/// Disjoint sets of the numbers below some count. Each is known by one of its members.
pub(crate) struct Sets(Vec<usize>);

impl Sets {
    pub(crate) fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub(crate) fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Both must be leaders, and only `leader` stays one.
    pub(crate) fn join(&mut self, leader: usize, follower: usize) {
        self.0[follower] = leader;
    }
}
