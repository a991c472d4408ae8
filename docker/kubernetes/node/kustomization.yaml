# One node with its own store. Push the image to your registry and name it below, then:
#   kubectl create secret generic frustum --from-literal=api-key=$(openssl rand -hex 32)
#   kubectl apply -k docker/kubernetes/node
resources: [frustum.yaml]
images:
  - {name: frustum, newName: registry.example.com/frustum}
