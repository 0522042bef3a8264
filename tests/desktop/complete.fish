mkdir completions
ln -s $argv[1] completions/whylate.fish
ln -s $argv[1] completions/whylate-cli.fish
set fish_complete_path $PWD/completions

while read -l line
    echo (complete --do-complete $line | string replace -r '\t.*' '')
end
