//! Where a board is: in a file here, or behind an `ssh://` address.

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use super::DATABASE_FILE;
use crate::model::{
    Error, Result,
    text::{is_control, quote},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "PathBuf", into = "PathBuf")]
pub enum Location {
    File(PathBuf),
    Remote(Address),
}

/// `ssh://[user@]host[:port]/path`
#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    pub user: Option<String>,
    pub host: String,
    pub port: Option<u16>,
    /// Absolute, or under `~`.
    pub path: PathBuf,
}

impl Location {
    /// Taking this for a workspace's folder, its database. A remote one may name its file already.
    pub fn database(self) -> Self {
        match self {
            Self::File(folder) => Self::File(folder.join(DATABASE_FILE)),
            Self::Remote(address) if address.path.extension().is_some() => Self::Remote(address),
            Self::Remote(address) => {
                Self::Remote(Address { path: address.path.join(DATABASE_FILE), ..address })
            }
        }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl TryFrom<PathBuf> for Location {
    type Error = Error;

    fn try_from(path: PathBuf) -> Result<Self> {
        let is_scheme = |scheme: &str| {
            !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')
        };
        match path.to_str().filter(|text| text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)))
        {
            Some(address) => address.parse().map(Self::Remote),
            None => Ok(Self::File(path)),
        }
    }
}

impl From<Location> for PathBuf {
    fn from(location: Location) -> Self {
        match location {
            Location::File(path) => path,
            Location::Remote(address) => address.to_string().into(),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        PathBuf::from(self.clone()).display().fmt(f)
    }
}

/// ssh puts these names into the commands of its own config, so they hold nothing that a shell or ssh could act on.
fn is_name(text: &str, also: &str) -> bool {
    text.starts_with(|c: char| c != '-')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c) || also.contains(c))
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unfit = |cause| {
            Error::invalid(
                format!("{} {cause}", quote(text)),
                "write ssh://[user@]host[:port]/path/backlog.db",
            )
        };
        let rest = text.get(..6).filter(|scheme| scheme.eq_ignore_ascii_case("ssh://")).and(text.get(6..));
        let rest = rest.ok_or_else(|| unfit("is not an ssh address"))?;
        let parts = rest.split_once('/').filter(|(_, path)| !path.is_empty() && !path.contains(is_control));
        let (authority, path) = parts.ok_or_else(|| unfit("names no database"))?;
        let (user, place) =
            authority.rsplit_once('@').map_or((None, authority), |(user, place)| (Some(user), place));
        let (host, port) = match place.rsplit_once(':').filter(|_| !place.ends_with(']')) {
            Some((host, port)) => {
                (host, Some(port.parse().map_err(|_| unfit("has no number for its port"))?))
            }
            None => (place, None),
        };
        let numeric = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        if !numeric.map_or_else(|| is_name(host, ""), |host| is_name(host, ":"))
            || user.is_some_and(|user| !is_name(user, "@"))
        {
            return Err(unfit("has a user or a host that is no plain name"));
        }
        let path = if path.starts_with("~/") { path.into() } else { Path::new("/").join(path) };
        Ok(Self { user: user.map(str::to_owned), host: numeric.unwrap_or(host).to_owned(), port, path })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let user = self.user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
        let host = if self.host.contains(':') { format!("[{}]", self.host) } else { self.host.clone() };
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        write!(f, "ssh://{user}{host}{port}/{}", self.path.strip_prefix("/").unwrap_or(&self.path).display())
    }
}
