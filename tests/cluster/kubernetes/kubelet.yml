apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 10.88.0.1
healthzPort: 0
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
# Fail rather than write a sysctl.
protectKernelDefaults: true
failSwapOn: false
oomScoreAdj: 0
makeIPTablesUtilChains: false
resolvConf: ""
# The images cannot be pulled again, and the machine's disk is not the test's business.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
