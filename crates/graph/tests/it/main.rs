mod broken;
mod connections;
mod fixtures;
mod impact;
mod kubernetes;
mod paths;
mod symmetry;
mod views;
