//! Sorts numbered things into the groups that links between them make.

use std::collections::BTreeMap;

/// A number that was never linked is a group of its own.
#[derive(Default)]
pub(crate) struct Partition {
    /// For each number that does not lead its group, another that is nearer to the leader.
    superiors: BTreeMap<usize, usize>,
}

impl Partition {
    /// The group of `member`, with its leader, takes in that of `other`.
    pub(crate) fn join(&mut self, member: usize, other: usize) {
        let (leader, absorbed) = (self.leader(member), self.leader(other));
        if leader != absorbed {
            self.superiors.insert(absorbed, leader);
        }
    }

    /// Puts each item into the group of its number. Groups come in the order of their first items.
    pub(crate) fn groups<T>(&self, items: impl IntoIterator<Item = (usize, T)>) -> Vec<Vec<T>> {
        let (mut groups, mut places) = (Vec::<Vec<T>>::new(), BTreeMap::new());
        for (number, item) in items {
            let place = *places.entry(self.leader(number)).or_insert(groups.len());
            match groups.get_mut(place) {
                Some(group) => group.push(item),
                None => groups.push(vec![item]),
            }
        }
        groups
    }

    fn leader(&self, member: usize) -> usize {
        std::iter::successors(Some(member), |it| self.superiors.get(it).copied()).last().unwrap_or(member)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_join_groups_in_either_direction() {
        let mut partition = Partition::default();
        [(4, 1), (0, 3), (3, 4), (1, 0)].into_iter().for_each(|(one, other)| partition.join(one, other));
        assert_eq!(partition.groups("abcde".chars().enumerate()), [vec!['a', 'b', 'd', 'e'], vec!['c']]);
    }
}
