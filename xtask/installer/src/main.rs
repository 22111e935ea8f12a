//! `installer PREFIX CACHE SPEC...` solves the specs against conda-forge and installs the result in `PREFIX`.

use std::{env, path::Path};

use anyhow::{Context, Result, bail};
use rattler::{install::Installer, package_cache::PackageCache};
use rattler_conda_types::{Channel, ChannelConfig, MatchSpec, ParseStrictness, RepoDataRecord, Subdir};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo::Solver};
use rattler_virtual_packages::{VirtualPackageOverrides, VirtualPackages};

#[tokio::main]
async fn main() -> Result<()> {
    let args: Vec<_> = env::args().skip(1).collect();
    let [prefix, cache, specs @ ..] = args.as_slice() else { bail!("usage: installer PREFIX CACHE SPEC...") };
    let cache = Path::new(cache);

    #[allow(deprecated, reason = "ring has no post-quantum key exchange, and these downloads are public")]
    let provider = rustls::crypto::ring::default_provider();
    provider.install_default().ok().context("a TLS provider was already chosen")?;

    let records = solve(specs, cache).await?;
    eprintln!("Installing {} packages in {prefix}", records.len());
    let installer = Installer::new().with_package_cache(PackageCache::new(cache.join("packages")));
    installer.install(prefix, records).await.context("cannot install the packages")?;
    Ok(())
}

async fn solve(specs: &[String], cache: &Path) -> Result<Vec<RepoDataRecord>> {
    let parse = |spec: &String| {
        MatchSpec::from_str(spec, ParseStrictness::Lenient).with_context(|| format!("{spec} is not a package spec"))
    };
    let specs = specs.iter().map(parse).collect::<Result<Vec<_>>>()?;
    let channel = Channel::from_name("conda-forge", &ChannelConfig::default_with_root_dir(cache.to_owned()));
    let platform = Subdir::current().context("conda has no packages for this platform")?;

    let gateway = Gateway::builder().with_cache_dir(cache.join("index")).finish();
    let query = gateway.query([channel], [platform, Subdir::NoArch], specs.clone()).recursive(true);
    let available = query.await.context("cannot read conda-forge's index")?;

    let machine = VirtualPackages::detect(&VirtualPackageOverrides::from_env(), None)?;
    let task = SolverTask {
        specs,
        virtual_packages: machine.into_generic_virtual_packages().collect(),
        ..available.iter().map(|records| records.iter()).collect()
    };
    Ok(Solver.solve(task).context("conda-forge has no set of packages that fits")?.records)
}
