# yaml-language-server: $schema=../../schemas/adapter.schema.json
name: sweepjob
components: [sweepjob]
sample: sample.yaml
suspend: spec.suspend
podSets:
  - name: coordinator
    template: spec.coordinator.template
    count: spec.coordinator.replicas
  - name: trials
    template: spec.trials.template
    count: spec.trials.replicas
    resize: [spec.trials.replicas]
status:
  suspended: status.conditions[?type == 'Suspended' && status == 'True']
  running: status.conditions[?type == 'Running' && status == 'True']
  succeeded: status.conditions[?type == 'Succeeded' && status == 'True']
  failed: status.conditions[?type == 'Failed' && status == 'True']
  active: status.active
features: [running-condition, resize-held, resize-running, edit-containers, x-sweep]
