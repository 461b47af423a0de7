apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
users: [{name: test, user: {token: test}}]
clusters:
  - name: test
    cluster: {server: "https://127.0.0.1:6443", certificate-authority: certs/apiserver.crt}
