//! The kit's parts, against real programs.

mod control_plane;
mod process;
mod proxy;
