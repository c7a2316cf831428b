# Kubernetes 1.30 or later. Push the image to your registry, name it below, then: kubectl apply -f deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mixstrength
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: mixstrength }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: mixstrength }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8000" }
    spec:
      # Service links would set MIXSTRENGTH_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40 # the pause below, then a drain of up to 30 s
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: mixstrength
          image: registry.example.com/mixstrength:0.3.0
          ports:
            - { name: http, containerPort: 8000 }
          env:
            - name: MIXSTRENGTH_API_KEYS # with keys, Prometheus needs one to scrape /metrics
              valueFrom:
                secretKeyRef: { name: mixstrength, key: api-keys, optional: true }
          resources: # one worker, so one core
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi } # 600 MB under the worst load, and room for plants
          startupProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: { seconds: 5 } # lets the Service stop sending before the port closes
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: mixstrength
spec:
  selector: { app.kubernetes.io/name: mixstrength }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: mixstrength
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: mixstrength }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: mixstrength
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: mixstrength }
