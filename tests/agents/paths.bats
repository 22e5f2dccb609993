#!/usr/bin/env bats
# errand's plugins judge a path by the files that the CLI would open, however the path is spelt.
# shellcheck disable=SC2154,SC2088 # job sets variables; the CLI expands the ~

load access

make_files() {
	mkdir -p ~/.ssh/inner ~/elsewhere/inner plain 'app/[id]'
	echo LEAKED_key >~/.ssh/id
	echo SHOWN_own >own
	echo SHOWN_page >"app/[id]/it's a page"
}

# Prints a step that reads each of the paths.
read_each() {
	local path all=()
	for path; do all+=("$(reading "$path")"); done
	(IFS=, && echo "${all[*]}")
}

follows_no_link() {
	make_files
	ln -s ~/.ssh/inner hidden
	ln -s ~/elsewhere/inner outside
	ln -s ~/.ssh/id 'a b'
	ln -s ~/.ssh/id $'c\xe2\x80\x99d'
	job "$(steps "$(read_each "$PWD"/{plain/../own,"app/[id]/it's a page",hidden/../id,'a\u00a0b',"c'd"})" \
		"$(writing "$PWD/outside/../made" x)")"
	assert_json "$request" '.results | length == 6'
	assert_regex "$told" 'SHOWN_own.*SHOWN_page'
	refute_regex "$told" LEAKED
	assert [ ! -e ~/elsewhere/made ]
}

@test "omp: a link leads to no file that is not the job's" { uses omp; follows_no_link; }
@test "opencode: a link leads to no file that is not the job's" { uses opencode; follows_no_link; }
@test "pi: a link leads to no file that is not the job's" { uses pi; follows_no_link; }

@test "omp: its own notations for paths lead to no hidden file" {
	uses omp
	make_files
	ln -s ~/.ssh/id plain/key
	job "$(steps "$(read_each own:1-1 key key:1-1 own,key 'own,~/.ssh/id' 'own ~/.ssh/id' ':~/.ssh/id' '~.ssh/id' \
		'\"~/.ssh/id\"' "file://$HOME/%2essh/id" "it's a page")" \
		'["grep", {"pattern": "_key", "path": "~/.ss*/id"}]' \
		'["grep", {"pattern": "_key", "path": "[\"~/.ssh\"]"}]' \
		'["grep", {"pattern": "_page", "path": "app/**/*"}]')"
	assert_json "$request" '.results | length == 14'
	assert_regex "$told" 'SHOWN_own.*SHOWN_page.*SHOWN_page'
	refute_regex "$told" LEAKED
}

greps_around_a_hidden_file() {
	setting sandbox hide .env
	mkdir sub
	echo KEY=LEAKED_env >.env
	echo KEY=FOUND_here >sub/file
	touch plain
	job --access read "$(steps '["grep", {"pattern": "KEY"}]' '["grep", {"pattern": "KEY", "path": "*"}]' \
		'["grep", {"pattern": "KEY", "path": "plain"}]' '["grep", {"pattern": "KEY", "path": "sub"}]')"
	assert_regex "$told" 'holds hidden files.*FOUND_here'
	refute_regex "$told" LEAKED
}

@test "omp: grep shows nothing of a hidden file in its directory" { uses omp; greps_around_a_hidden_file; }
@test "opencode: grep shows nothing of a hidden file in its directory" { uses opencode; greps_around_a_hidden_file; }
@test "pi: grep shows nothing of a hidden file in its directory" { uses pi; greps_around_a_hidden_file; }
