// A small job kind that is queued by Kueue as an external framework.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	kueueconfig "sigs.k8s.io/kueue/apis/config/v1beta2"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	kueuecache "sigs.k8s.io/kueue/pkg/cache/scheduler"
	"sigs.k8s.io/kueue/pkg/controller/jobframework"
	"sigs.k8s.io/yaml"
)

func main() {
	var server webhook.Options
	flag.StringVar(&server.Host, "webhook-host", "", "the address of the webhook server")
	flag.IntVar(&server.Port, "webhook-port", 9443, "its port")
	flag.StringVar(&server.CertDir, "webhook-cert-path", "", "the folder with its tls.crt and tls.key")
	configFile := flag.String("kueue-config", "", "Kueue's configuration, whose queueing rules this controller follows")
	flag.StringVar(&broken, "break", "", fmt.Sprintf("make one method misbehave: %v", breakable))
	flag.Parse()
	ctrl.SetLogger(zap.New())
	if err := run(ctrl.SetupSignalHandler(), server, *configFile); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, server webhook.Options, configFile string) error {
	if broken != "" && !slices.Contains(breakable, broken) {
		return fmt.Errorf("--break takes one of %v", breakable)
	}
	config, err := readConfig(configFile)
	if err != nil {
		return err
	}
	scheme.Scheme.AddKnownTypes(sweepJobKind.GroupVersion(), &SweepJob{}, &SweepJobList{})
	metav1.AddToGroupVersion(scheme.Scheme, sweepJobKind.GroupVersion())
	if err := kueue.AddToScheme(scheme.Scheme); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Metrics:       metrics.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(server),
	})
	if err != nil {
		return err
	}
	admit := admitter{manager.GetClient(), manager.GetAPIReader(), config.ManageJobsWithoutQueueName}
	if err := errors.Join(
		ctrl.NewControllerManagedBy(manager).Named("operator").For(&SweepJob{}).Owns(&corev1.Pod{}).Complete(operator{manager.GetClient()}),
		ctrl.NewWebhookManagedBy(manager, &SweepJob{}).WithDefaulter(admit).WithValidator(admit).Complete(),
		queueWithKueue(ctx, manager, config),
	); err != nil {
		return err
	}
	return manager.Start(ctx)
}

func readConfig(file string) (config kueueconfig.Configuration, err error) {
	if file == "" {
		return config, nil
	}
	text, err := os.ReadFile(file)
	return config, errors.Join(err, yaml.Unmarshal(text, &config))
}

// queueWithKueue runs Kueue's job reconciler, which keeps a Workload for each SweepJob, in this process.
func queueWithKueue(ctx context.Context, manager ctrl.Manager, config kueueconfig.Configuration) error {
	newReconciler := jobframework.NewGenericReconcilerFactory(func() jobframework.GenericJob { return queued{&SweepJob{}} })
	reconciler, err := newReconciler(ctx, manager.GetClient(), manager.GetFieldIndexer(), manager.GetEventRecorderFor("sweepjob"),
		jobframework.WithWaitForPodsReady(config.WaitForPodsReady),
		jobframework.WithManageJobsWithoutQueueName(config.ManageJobsWithoutQueueName),
		jobframework.WithManagedJobsNamespaceSelector(labels.Everything()),
		// The reconciler asks this cache about metrics once Pods are ready, and panics without one.
		jobframework.WithCache(kueuecache.New(manager.GetClient())),
	)
	if err != nil {
		return err
	}
	return errors.Join(
		jobframework.SetupWorkloadOwnerIndex(ctx, manager.GetFieldIndexer(), sweepJobKind),
		reconciler.SetupWithManager(manager),
	)
}
