#compdef whylate whylate-cli
# Completes both programs from their own --help.

local -a asked=(${~${(Q)words[1]}}) help specs operands=('*:capture:_files') match mbegin mend
local line

if [[ $service == *-cli ]]; then
    if ((CURRENT == 2)); then
        help=(${(f)"$(LC_ALL=C $asked --help 2>/dev/null)"})
        local -i i
        for ((i = 1; i < $#help; i++)); do
            [[ $help[i] == (#b)'  '([a-z-]##)' '* ]] && specs+=("$match[1]:${help[i + 1]## #}")
        done
        [[ $PREFIX == -* ]] && specs=('--help:List the commands' '--version:Print the version')
        _describe command specs
        return
    fi
    asked+=($words[2])
    shift words
    ((CURRENT--))
fi

local -A actions=(
    FILE _files
    FORMAT '(text json csv)'
    GROUPS '(name thread name,thread)'
    RULES '(whylate tracecompass)'
    STATE '(alive active launched waiting-for-prerequisites queued executing waiting-for-nested completed)'
)
for line in ${(f)"$(LC_ALL=C $asked --help 2>/dev/null)"}; do
    if [[ $line == (#b)'  '(-?', '|)(--[a-z-]##)(=[^ ]##|)' '##([^ ]*) ]]; then
        local short=${match[1]%, } long=$match[2] value=${match[3]#=} text=${match[4]//\]/\\]}
        local argument=${value:+:$value:${actions[$value]:- }}
        specs+=("*${long}${value:+=}[$text]$argument")
        [[ -n $short ]] && specs+=("*${short}[$text]$argument")
    elif [[ $asked[2] == table && $line == 'List '* ]]; then
        operands+=("1:table:(${${${line#List }//[,.]}/ or / })")
    fi
done
_arguments $specs $operands
