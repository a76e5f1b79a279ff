# As root on Debian, kind runs on Podman with locally assembled images and needs no registry. Anywhere else it uses
# your container engine and upstream's images. To choose: make conformance-kind SEALED=yes, or SEALED=no.
SEALED ?= $(shell [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && echo yes)

.PHONY: conformance-kind parity

conformance-kind: $(VENV)/.installed
ifeq ($(SEALED),yes)
	tools/install_podman.sh
	$(BIN)/python tools/prepare_kind.py $(ARGS)
	tools/sealed.sh $(BIN)/conformance run --provider kind --images local --allow-skips $(ARGS)
else
	$(BIN)/conformance run --provider kind --allow-skips $(ARGS)
endif

# Rewrites the published reports of the default stack, and fails if the two providers disagree.
parity: $(VENV)/.installed
	$(BIN)/conformance run --out reports/latest/local
	$(MAKE) conformance-kind ARGS="--out reports/latest/kind"
	$(BIN)/conformance report render reports/latest/local --format compact > reports/local/report.json
	$(BIN)/conformance report render reports/latest/kind --format compact > reports/kind/report.json
	$(BIN)/python tools/parity.py reports/local/report.json reports/kind/report.json
