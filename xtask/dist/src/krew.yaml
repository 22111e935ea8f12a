apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: portolan
spec:
  version: v{version}
  shortDescription: Search a fleet of clusters, and its history
  description: {description}.
  caveats: Its commands ask a Portolan server. To try one, run `kubectl portolan serve --demo`.
  platforms:
  - selector:
      matchLabels:
        os: {os}
        arch: {architecture}
    uri: {uri}
    sha256: "{sha256}"
    bin: portolan
    files:
    - from: {top}/portolan
      to: .
    - from: {top}/LICENSE
      to: .
    - from: {top}/THIRD-PARTY
      to: .
