# Each target does its own set-up. It needs only Python 3.11 or later, git and make.
PYTHON ?= python3
SECONDS ?= 300
BIN := .venv/bin
EXTRAS := code,confluence,dev,drive,github,jira,llm,lsp,multilingual,notion,ocr,oidc,postgres,ray,s3,slack
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
export ORT_DISABLE_TELEMETRY := 1
export HF_HUB_DISABLE_TELEMETRY := 1

.PHONY: demo test test-languages test-postgres test-server test-browser test-hosts prepare lint wheel-check vsix fuzz bench evals
.PHONY: fit fit-multilingual tune tune-multilingual

demo: .venv/.installed
	$(BIN)/bywhom demo

test: prepare
	$(PYTEST) --ignore tests/server --ignore tests/hosts -m 'not postgres and not multilingual'

test-languages: prepare
	BYWHOM_LANGUAGE=multilingual $(BIN)/bywhom models download
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests/languages

test-postgres: prepare
	$(PYTEST) --ignore tests/server --ignore tests/hosts -m postgres

test-server: prepare tests/oidc/node_modules/.installed
	$(PYTEST) tests/server --ignore tests/server/browser

test-browser: prepare tests/oidc/node_modules/.installed
	$(PYTEST) tests/server/browser

test-hosts: prepare tests/hosts/node_modules/.installed tests/oidc/node_modules/.installed
	$(BIN)/pytest --numprocesses 2 --dist loadgroup tests/hosts

prepare: .venv/.dev
	$(BIN)/bywhom models download
	$(BIN)/python -m compileall -q src

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

wheel-check: .venv/.dev
	bash .ci/wheel-check $(PYTHON)

vsix:
	mkdir -p dist && cp LICENSE editors/vscode/
	cd editors/vscode && npm install --silent && npx --no vsce package --allow-missing-repository --out ../../dist/bywhom.vsix

fuzz: .venv/.dev
	$(BIN)/pip install --quiet atheris==3.0.0
	cd tests && for target in $$(../$(BIN)/python -m fuzz); do \
		../$(BIN)/python -m fuzz $$target $(SECONDS) || exit; done

bench: .venv/.dev bench/.peers/.installed
	$(BIN)/python bench/peers.py $(DATA)
	$(BIN)/python bench/ask.py $(DATA)
	$(BIN)/python bench/scale.py $(DATA)
	$(BIN)/python bench/intake.py
	$(BIN)/python bench/history.py
	$(BIN)/python bench/decisions.py
	$(BIN)/python bench/one_property.py
	$(BIN)/python bench/wiki.py $(DATA)
	$(BIN)/python bench/language_model.py $(DATA)
	$(BIN)/python bench/connectors.py
	$(BIN)/python bench/server.py
	$(BIN)/python bench/lab.py
	$(BIN)/python bench/pages.py
	BYWHOM_MODELS=off $(BIN)/python bench/sync.py
	$(if $(DATABASE),$(BIN)/python bench/postgres.py $(DATA) '$(DATABASE)')

evals: .venv/.evals
	$(BIN)/python -m evals.score $(if $(DATA),--data $(DATA)) $(SETS)

fit: .venv/.evals
	$(BIN)/python -m evals.fit_language
	$(BIN)/python -m evals.fit
	$(BIN)/python -m evals.fit_judges
	$(BIN)/python -m evals.fit_records
	$(BIN)/python -m evals.fit_topics
	$(BIN)/python -m evals.fit_turns

fit-multilingual: .venv/.evals
	for script in fit_search fit fit_judges fit_lasting fit_own_words fit_nearness fit_prompts; do \
		BYWHOM_LANGUAGE=multilingual $(BIN)/python -m evals.$$script || exit; done

tune-multilingual: .venv/.evals evals/.tuning/.installed
	for pass in 1 2; do $(BIN)/python -m evals.multilingual_examples $$pass > evals/.tuning/entail.json && \
		evals/.tuning/bin/python evals/tune.py evals/.tuning/entail.json || exit; done
	$(MAKE) fit-multilingual

tune: .venv/.evals evals/.tuning/.installed
	for job in rerank read; do $(BIN)/python -m evals.examples $$job > evals/.tuning/$$job.json && \
		evals/.tuning/bin/python evals/tune.py evals/.tuning/$$job.json || exit; done
	for pass in 1 2 3 confirm; do $(BIN)/python -m evals.judge_examples $$pass > evals/.tuning/entail.json && \
		evals/.tuning/bin/python evals/tune.py evals/.tuning/entail.json || exit; done
	$(BIN)/python -m evals.fit
	$(BIN)/python -m evals.fit_judges
	evals/.tuning/bin/python tests/data/make_reference.py

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@

.venv/.evals: .venv/.installed evals/requirements.txt
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement evals/requirements.txt --editable '.[multilingual]'
	touch $@

tests/%/node_modules/.installed: tests/%/package.json
	cd tests/$* && npm install --loglevel error
	touch $@

evals/.tuning/.installed:
	$(PYTHON) -m venv evals/.tuning
	evals/.tuning/bin/pip install --quiet torch==2.13.0 transformers==5.27.1
	touch $@

bench/.peers/.installed: bench/requirements.txt
	$(PYTHON) -m venv bench/.peers
	bench/.peers/bin/pip install --quiet --requirement bench/requirements.txt
	touch $@
