//! Changes which iterations run together and in what order, or gives a nest versions in which that is possible.

pub mod contract;
pub mod distribute;
pub mod filter;
pub mod fission;
pub mod fuse;
pub mod interchange;
pub mod jam;
pub mod lag;
pub mod privatize;
pub mod skew;
pub mod split;
pub mod stage;
pub mod tile;
pub mod unswitch;
pub mod version;
