# Completion for errand(1), which works out the candidates itself.

function __errand_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l word (string unescape -- "$typed")
    set -l lines ($words[1] complete -- $words[2..] "$word" 2>/dev/null)

    switch "$lines[1]"
        case words
            printf '%s\n' $lines[2..]
        case files
            complete -C "__errand_no_such_program $typed"
        case directories
            complete -C "__errand_no_such_program $typed" | string match -- '*/'
        case 'program *'
            set -l first (string replace 'program ' - -- $lines[1])
            set -l line (string escape -- $words) "$typed"
            complete -C "$line[$first..-1]"
    end
end

complete -c errand -f -k -a '(__errand_complete)'
