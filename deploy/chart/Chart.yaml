apiVersion: v2
name: portolan
description: A live, searchable copy of every object in a fleet of Kubernetes clusters
type: application
version: 0.2.0
appVersion: 0.2.0
