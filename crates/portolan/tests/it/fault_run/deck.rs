//! The kinds of fault, and how often each comes.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Link(LinkFault),
    Server(ServerFault),
    Cluster(ClusterFault),
}

/// Between one installation and one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LinkFault {
    Drop,
    Cut,
    CutMidAnswer,
    Stall,
    StallMidAnswer,
    Silence,
    Throttle,
    Delay,
    Refuse,
    ErrorPage,
    RefuseWatches,
    RefuseHttp2,
    CutHttp2,
    Expire,
}

/// Of one installation's processes or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ServerFault {
    Kill,
    FillDisk,
    RestartDatabase,
    RestoreStore,
    KillMigration,
}

/// Every installation runs into these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ClusterFault {
    RestartApiServer,
    RestoreEtcd,
}

/// With how many of a thousand faults each is. The costly ones are rare: an API server's start takes seconds of CPU.
pub(super) const KINDS: [(Kind, usize); 21] = {
    use {ClusterFault::*, Kind::*, LinkFault::*, ServerFault::*};
    [
        (Link(Drop), 80),
        (Link(Cut), 80),
        (Link(CutMidAnswer), 80),
        (Link(Stall), 30),
        (Link(StallMidAnswer), 30),
        (Link(Silence), 30),
        (Link(Throttle), 50),
        (Link(Delay), 50),
        (Link(Refuse), 80),
        (Link(ErrorPage), 90),
        (Link(RefuseWatches), 40),
        (Link(RefuseHttp2), 30),
        (Link(CutHttp2), 30),
        (Link(Expire), 80),
        (Server(Kill), 140),
        (Server(FillDisk), 30),
        (Server(RestartDatabase), 8),
        (Server(RestoreStore), 25),
        (Server(KillMigration), 15),
        (Cluster(RestartApiServer), 1),
        (Cluster(RestoreEtcd), 1),
    ]
};

/// One of each kind comes first, so that even a short run has them all.
pub(super) fn deal(count: usize, rng: &mut Rng) -> Vec<Kind> {
    let decks = (0..).flat_map(|number| {
        let copies = |&(kind, share): &(Kind, usize)| std::iter::repeat_n(kind, if number == 0 { 1 } else { share });
        let mut deck = Vec::from_iter(KINDS.iter().flat_map(copies));
        rng.shuffle(&mut deck);
        deck
    });
    decks.take(count).collect()
}
