# Runs a suite as three pods, each of which writes one report to a shared volume.
# Set REPOSITORY, and provide a ReadWriteMany claim named tfroundtrip-reports.
# docs/ci.md shows how to merge the reports.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: tfroundtrip-
spec:
  completionMode: Indexed
  completions: 3 # keep SHARDS equal to this
  parallelism: 3
  backoffLimitPerIndex: 1
  activeDeadlineSeconds: 7200
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 600 # time to destroy what was created
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      volumes:
        - name: work
          emptyDir: {}
        - name: reports
          persistentVolumeClaim:
            claimName: tfroundtrip-reports
      initContainers:
        - name: fetch
          image: golang:1.26
          env:
            - { name: REPOSITORY, value: "https://example.com/your/scenarios.git" }
            - { name: HOME, value: /work }
            - { name: GOPATH, value: /work/go }
            - { name: CGO_ENABLED, value: "0" }
          command: [bash, -ec]
          args:
            - |
              go install github.com/tfroundtrip/tfroundtrip/cmd/tfroundtrip@latest
              git clone --depth 1 -- "$REPOSITORY" /work/suite
          volumeMounts:
            - { name: work, mountPath: /work }
      containers:
        - name: run
          image: mambaorg/micromamba:2
          workingDir: /work/suite
          env:
            - { name: SHARDS, value: "3" }
            - { name: HOME, value: /work }
            - { name: TFROUNDTRIP_SOURCE, value: conda-forge }
            - name: JOB
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
          command: [bash, -c]
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              mkdir -p "/reports/$JOB"
              exec /work/go/bin/tfroundtrip run scenarios --shard "$shard/$SHARDS" --output "json=/reports/$JOB/$shard.json"
          resources:
            requests: { cpu: "2", memory: 6Gi, ephemeral-storage: 10Gi }
          volumeMounts:
            - { name: work, mountPath: /work }
            - { name: reports, mountPath: /reports }
  # Findings are an answer, so a shard that has them is not run again.
  podFailurePolicy:
    rules:
      - action: FailIndex
        onExitCodes: { containerName: run, operator: In, values: [2] }
