# Zsh completes only in its line editor, so this types into a shell on a terminal of its own.
zmodload zsh/zpty
mkdir functions
ln -s $1 functions/_whylate
cat >.zshrc <<'END'
fpath=($PWD/functions $fpath)
autoload -U compinit && compinit -u -D
zstyle ':completion:*' verbose no
insert-all() { _main_complete; compstate[insert]=all; compstate[list]= }
zle -C insert-all complete-word insert-all
report() {
    local start=${BUFFER% *}
    zle insert-all
    print -r -- ${=${BUFFER#$start}} >>inserted
    BUFFER=
}
zle -N report
bindkey '^I' report
END

zpty shell ZDOTDIR=$PWD TERM=dumb zsh -d -i
while IFS= read -r line; do
    zpty -wn shell $line$'\t'
done
zpty -w shell exit
zpty -r shell >/dev/null
cat inserted
