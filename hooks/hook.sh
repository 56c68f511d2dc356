# Written by `hypervigilant hooks install`. Queues a commit for each project of this
# checkout. To keep commits quick it runs git once, and otherwise only builtins.
hook=$1
case $hook in
post-commit | post-applypatch) before=HEAD ;;
post-merge) before=ORIG_HEAD ;;
post-rewrite) before='HEAD@{1}' ;;
*) exit 0 ;;
esac
facts=$(git rev-parse --absolute-git-dir HEAD "$before" --symbolic-full-name HEAD 2>/dev/null) || exit 0
{ read -r gitdir; read -r commit; read -r base; read -r ref; } <<END
$facts
END

rebase=
[ -d "$gitdir/rebase-apply" ] && rebase=$gitdir/rebase-apply
[ -d "$gitdir/rebase-merge" ] && rebase=$gitdir/rebase-merge
[ -n "$rebase" ] && [ -f "$rebase/head-name" ] && read -r ref <"$rebase/head-name"

# `git rebase --apply` runs this hook too, and its commits are queued at its end.
[ "$hook" != post-applypatch ] || [ -f "$rebase/applying" ] || exit 0

# Entries are numbered, because file times are too coarse to order them.
queue() {
	last=$((last + 1))
	printf '%s %s %s %s\n' "$1" "$2" "$3" "$ref" >"$dir/queue/$last.$$" ||
		echo "hypervigilant: could not queue $2" >&2
}

queue_all() {
	last=0
	for entry in "$dir"/queue/[1-9]*.*; do
		entry=${entry##*/}
		[ "${entry%%.*}" -gt "$last" ] 2>/dev/null && last=${entry%%.*}
	done
	case $hook:${rebase##*/} in
	post-commit:) queue commit "$commit" "$base" ;;
	post-commit:* | post-applypatch:*) queue pick "$commit" "$base" ;;
	post-merge:*) queue merge "$commit" "$base" ;;
	post-rewrite:) queue amend "$commit" "$base" ;;
	post-rewrite:*) queue_rebase ;;
	esac
}

queue_rebase() {
	case $GIT_REFLOG_ACTION in
	pull*) [ -f "$rebase/onto" ] && read -r onto <"$rebase/onto" && read -r old <"$rebase/orig-head" && queue merge "$onto" "$old" ;;
	esac
	# This kind of rebase runs no post-commit.
	if [ "${rebase##*/}" = rebase-apply ] && [ -f "$rebase/rewritten" ]; then
		while read -r old new _; do queue pick "$new" "$old"; done <"$rebase/rewritten"
	fi
}

say() {
	# Once is enough for a rebase or an amend, which run two hooks. `git am` runs one for each patch.
	case $hook:${rebase:+rebase}:$1 in
	post-commit:rebase:* | post-rewrite::* | post-applypatch:*) ;;
	*:rebase:*'git rebase is under way'*) ;; # it ends with this hook
	*) printf 'hypervigilant: %s\n' "$1" >&2 ;;
	esac
}

# lefthook closes a hook's terminal as soon as it returns, which may be before the worker has left it.
trap '' HUP
detach=
command -v setsid >/dev/null && detach=setsid
for project in "$gitdir"/hypervigilant/*/project; do
	[ -f "$project" ] || continue
	dir=${project%/*}
	# A commit in the reflog that lacks this mark was made without hooks, and is queued later.
	[ -d "$dir/hooked" ] && true >"$dir/hooked/$commit"
	[ "$HYPERVIGILANT_SKIP" != 1 ] || continue
	. "$project"
	[ -d "./$prefix" ] || continue # no worker could empty its queue
	queue_all
	[ -x "$program" ] || program=$(command -v hypervigilant) || {
		say 'the program is gone, so commits wait. Install it, then run `hypervigilant hooks install`.'
		continue
	}
	[ -s "$dir/notice" ] && read -r notice <"$dir/notice" && say "$notice"
	$detach "$program" worker "$PWD/$prefix" ${config:+--config "$config"} </dev/null >>"$dir/worker.log" 2>&1 &
done
exit 0
