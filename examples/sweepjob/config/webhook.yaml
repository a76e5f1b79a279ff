# As in a kubebuilder project, the certificate is left to cert-manager. In a test, the harness stands in for that.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: self-signed, namespace: sweepjob-system}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: webhook, namespace: sweepjob-system}
spec:
  dnsNames: [webhook.sweepjob-system.svc]
  issuerRef: {name: self-signed}
  secretName: webhook-cert
---
apiVersion: v1
kind: Service
metadata: {name: webhook, namespace: sweepjob-system}
spec:
  selector: {app: sweepjob}
  ports: [{port: 443, targetPort: 9443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sweepjob
  annotations: {cert-manager.io/inject-ca-from: sweepjob-system/webhook}
webhooks:
  - name: default.sweepjob.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: webhook, namespace: sweepjob-system, path: /mutate-example-com-v1-sweepjob}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], resources: [sweepjobs], operations: [CREATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: sweepjob
  annotations: {cert-manager.io/inject-ca-from: sweepjob-system/webhook}
webhooks:
  - name: validate.sweepjob.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {name: webhook, namespace: sweepjob-system, path: /validate-example-com-v1-sweepjob}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], resources: [sweepjobs], operations: [CREATE, UPDATE]}
